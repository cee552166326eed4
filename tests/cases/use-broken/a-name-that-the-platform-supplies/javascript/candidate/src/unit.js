export function host(address) {
  return new URL(address).host;
}

export function channel() {
  return typeof CHANNEL === "string" ? CHANNEL : window.name;
}
