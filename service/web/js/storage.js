// What the browser remembers. Where storage is blocked, it lasts until the page is closed.

/** @type {Map<string, unknown>} */
const fallback = new Map();

/** @param {string} name @returns {any} */
export function recall(name) {
  if (fallback.has(name)) return fallback.get(name);
  try {
    return JSON.parse(localStorage.getItem(`manille.${name}`) ?? "null");
  } catch {
    return null;
  }
}

/** @param {string} name @param {unknown} value */
export function remember(name, value) {
  try {
    localStorage.setItem(`manille.${name}`, JSON.stringify(value));
  } catch {
    fallback.set(name, value);
  }
}
