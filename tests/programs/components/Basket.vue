<script setup lang="ts">
import { computed, ref } from "vue";
import Card from "./Card.vue";

const props = withDefaults(defineProps<{ step?: number; owner?: { name: string } }>(), { step: 6 });
const eggs = ref(0);
const boxes = computed(() => Array.from({ length: eggs.value / 6 }, (_, place) => place + 1));

function add() {
  eggs.value += props.step;
}

function clear() {
  eggs.value = 0;
}
</script>

<template>
  <section :class="{ full: eggs > 9 }" :title="owner?.name ?? 'guest'">
    <button id="add" @click="add">Add</button>
    <button id="clear" @click="clear">Clear</button>
    <button id="more" @click="eggs += 6; eggs += 0">More</button>
    <button id="less" @click="() => (eggs -= 6)">Less</button>
    <p v-if="eggs === 0">Empty</p>
    <template v-else-if="eggs < 99"><b>{{ eggs }}</b> eggs</template>
    <p v-else>Too many</p>
    <ul>
      <li v-for="box in boxes" :key="box">Box {{ box }}</li>
    </ul>
    <Card>
      Shown
      <template #footer><i>Never asked for</i></template>
    </Card>
    <code v-pre>{{ raw }}</code>
  </section>
</template>

<style scoped>
p { color: red; }
</style>
