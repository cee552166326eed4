async function load(address) {
  return await fetch(address);
}

export function warm(address) {
  load(address);
  return load(address).then((response) => response.ok);
}
