import { URL } from "node:url";

export function host(address) {
  return new URL(address).host;
}

export function channel() {
  return "main";
}
