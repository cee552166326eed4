<script>
  let { children } = $props();
</script>

<div class="card">{@render children?.()}</div>
