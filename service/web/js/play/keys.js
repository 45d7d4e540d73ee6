// Playing by keyboard: the arrows go from one legal move to the next, and Enter makes it.

/** @type {Record<string, number>} */
const STEPS = { ArrowLeft: -1, ArrowRight: 1 };

/**
 * Gives a function to call after drawing. It puts a lost focus back on the first legal move, except
 * after a count: there a second Enter, or a late one, must not find a move under it.
 * @param {HTMLElement} root @param {AbortSignal} signal
 */
export function playByKeys(root, signal) {
  let [typing, counted] = [false, false];
  const moves = () => /** @type {HTMLElement[]} */ ([...root.querySelectorAll(".move:enabled")]);

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    typing = true;
    const target = /** @type {HTMLElement} */ (event.target);
    // A key that is held down would play a card on every turn.
    if (event.repeat && event.key === "Enter") event.preventDefault();
    if (event.key === "Tab" || event.key in STEPS) counted = false;
    const [step, all] = [STEPS[event.key], moves()];
    if (!step || event.altKey || event.metaKey || target.closest("input, select, dialog")) return;
    const place = all.indexOf(target);
    all.at(place < 0 ? 0 : (place + step) % all.length)?.focus();
  }

  addEventListener("keydown", onKey, { signal });
  addEventListener(
    "pointerdown",
    () => {
      typing = false;
    },
    { signal },
  );
  /** @param {boolean} counting whether a count is on the table */
  return (counting) => {
    counted ||= counting;
    const lost = typing && document.activeElement?.matches("body, main, :disabled");
    if (lost && (counting || !counted)) moves()[0]?.focus();
  };
}
