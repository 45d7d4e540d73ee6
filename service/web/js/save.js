import { h } from "./dom.js";

/** Hand the reader a file. @param {string} text @param {string} name */
export function save(text, name) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  /** @type {HTMLElement} */ (h("a", { href, download: name })).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
