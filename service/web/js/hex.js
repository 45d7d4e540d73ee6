/** @param {Uint8Array} bytes */
export const toHex = (bytes) =>
  Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

/** @param {string} hex */
export const fromHex = (hex) =>
  Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));

/** @param {number} bytes */
export const randomHex = (bytes) => toHex(crypto.getRandomValues(new Uint8Array(bytes)));

/** A version 4 UUID. `crypto.randomUUID` is missing over plain http. */
export function randomUuid() {
  const variant = "89ab"[Number.parseInt(randomHex(1), 16) % 4];
  return randomHex(15).replace(/(.{8})(.{4})(.{3})(.{3})/, `$1-$2-4$3-${variant}$4-`);
}
