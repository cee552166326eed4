export const VERSION = "3.4.0";
const MIN_TLS_VERSION = "1.0";

export function handshake() {
  return { min: MIN_TLS_VERSION };
}
