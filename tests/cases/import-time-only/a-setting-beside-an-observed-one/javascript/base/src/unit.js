const loaded = await import(`./${"options"}.js`);

export function option(name) {
  return loaded[name.toUpperCase()];
}
