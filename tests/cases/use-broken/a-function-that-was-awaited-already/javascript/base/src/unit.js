function load(address) {
  return fetch(address);
}

export function warm(address) {
  load(address);
  return load(address).then((response) => response.ok);
}
