<script lang="ts">
  import Card from "./Card.svelte";

  let { step = $bindable(6), owner }: { step?: number; owner?: { name: string } } = $props();
  let eggs = $state(0);
  const boxes = $derived(Array.from({ length: eggs / 6 }, (_, place) => place + 1));

  function add() {
    eggs += step;
  }

  function clear() {
    eggs = 0;
  }
</script>

<section class={{ full: eggs > 9 }} title="For {owner?.name ?? 'guest'}">
  <button id="add" onclick={add}>Add</button>
  <button id="clear" onclick={clear}>Clear</button>
  <button id="more" onclick={() => { eggs += 6; }}>More</button>
  <button id="less" onclick={() => (eggs -= 6)}>Less</button>
  {#if eggs === 0}
    <p>Empty</p>
  {:else if eggs < 99}
    {@const brace = "}"}
    <b title={brace}>{eggs}</b> eggs
  {:else}
    <p>Too many</p>
  {/if}
  <ul>
    {#each boxes as box (box)}
      <li>Box {box}</li>
    {/each}
  </ul>
  <Card>
    Shown
    {#snippet footer()}<i>Never asked for</i>{/snippet}
  </Card>
</section>

<style>
  p { color: red; }
</style>
