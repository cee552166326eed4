export const VERSION = "3.5.0";
const MIN_TLS_VERSION = "1.2";

export function handshake() {
  return { min: MIN_TLS_VERSION };
}
