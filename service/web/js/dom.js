// Building elements, and bringing the page up to date. Text is only ever set as text.

const HANDLERS = ["onclick", "oninput", "onchange", "onsubmit", "onkeydown"];

/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Props */

/** @param {Child[]} children @returns {Node[]} */
function nodes(children) {
  return children.flatMap((child) => {
    if (Array.isArray(child)) return nodes(child);
    if (child instanceof Node) return [child];
    return child || child === 0 ? [document.createTextNode(String(child))] : [];
  });
}

/** @param {string} namespace */
function builder(namespace) {
  /** @param {string} selector like "button.primary" @param {Props} props @param {Child[]} children */
  return (selector, props = {}, ...children) => {
    const [tag = "", ...classes] = selector.split(".");
    const element = document.createElementNS(namespace, tag);
    for (const [name, value] of Object.entries(props)) {
      if (value === false || value === null || value === undefined) continue;
      if (typeof value === "function") Reflect.set(element, name, value);
      else if (name === "class") classes.push(String(value));
      else element.setAttribute(name, value === true ? "" : String(value));
    }
    if (classes.length) element.setAttribute("class", classes.join(" "));
    element.append(...nodes(children));
    return element;
  };
}

export const h = builder("http://www.w3.org/1999/xhtml");
export const svg = builder("http://www.w3.org/2000/svg");

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} selector @param {Child} label @param {(event: MouseEvent) => unknown} onclick @param {Props} props */
export const button = (selector, label, onclick, props = {}) =>
  h(`button${selector}`, { type: "button", onclick, ...props }, label);

/**
 * Make `parent` hold these children. An element with the same tag, first class and `data-key` is
 * kept, so focus and typed text survive, and only what is new is animated.
 * @param {Element} parent @param {Child[]} children
 */
export function patch(parent, ...children) {
  const spare = [...parent.childNodes];
  const wanted = nodes(children).map((node) => {
    const place = spare.findIndex((old) => identity(old) === identity(node));
    const [old] = place < 0 ? [] : spare.splice(place, 1);
    if (old) update(old, node);
    return old ?? node;
  });
  for (const old of spare) old.remove();
  wanted.forEach((node, place) => {
    const there = parent.childNodes[place] ?? null;
    if (there !== node) parent.insertBefore(node, there);
  });
}

/** @param {Node} node */
function identity(node) {
  if (!(node instanceof Element)) return node.nodeName;
  return `${node.nodeName} ${node.classList[0]} ${node.getAttribute("data-key")}`;
}

/** @param {Node} old @param {Node} fresh */
function update(old, fresh) {
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    // Whether a <details> is open is the reader's business.
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
    // A control that has been touched no longer follows its attribute.
    if (name === "value") Reflect.set(old, name, value ?? "");
    if (name === "checked" || name === "selected") Reflect.set(old, name, value !== null);
  }
  for (const name of HANDLERS) Reflect.set(old, name, Reflect.get(fresh, name));
  patch(old, ...fresh.childNodes);
}
