// Telling the reader things: refusals, a lost connection, commentary and dialogs.

import { Refusal } from "./api/request.js";
import { button, byId, h, patch } from "./dom.js";
import { clearFault, showFault } from "./faults.js";
import { t } from "./words/index.js";

const REFUSAL_MS = 10_000;
const COMMENTS_KEPT = 12;

let fading = 0;

/** A refusal in the server's own words. @param {unknown} error */
export function explain(error) {
  if (!(error instanceof Refusal)) throw error;
  if (!error.message) return h("span", {}, t("unreachable"));
  return h("span", { lang: error.language }, error.message);
}

/** @param {unknown} error */
export function showRefusal(error) {
  if (error instanceof DOMException && error.name === "AbortError") return;
  if (error instanceof Refusal && showFault(error)) return;
  const close = button(".close", "×", clearRefusal, { "aria-label": t("close") });
  patch(byId("refusal"), h("p.notice.bad", {}, explain(error), close));
  clearTimeout(fading);
  fading = setTimeout(clearRefusal, REFUSAL_MS);
}

export function clearRefusal() {
  patch(byId("refusal"));
  clearFault();
}

/** @param {boolean} up */
export function showLink(up) {
  patch(byId("link"), !up && h("p.notice", {}, t("reconnecting")));
}

/**
 * Gives a runner that does one task at a time, drops any other meanwhile, and shows refusals.
 * @param {(busy: boolean) => void} changed
 */
export function oneAtATime(changed) {
  let busy = false;
  /** @param {() => Promise<unknown>} task */
  return async (task) => {
    if (busy) return;
    busy = true;
    clearRefusal();
    changed(true);
    await task().catch(showRefusal);
    busy = false;
    changed(false);
  };
}

/** For screen readers. @param {string} text */
export function comment(text) {
  const log = byId("commentary");
  log.append(h("p", {}, text));
  if (log.childElementCount > COMMENTS_KEPT) log.firstElementChild?.remove();
}

const dialog = () => /** @type {HTMLDialogElement} */ (byId("dialog"));

export const closeDialog = () => dialog().close();

/** @param {string} title @param {Child[]} body */
export function openDialog(title, ...body) {
  const close = button(".close", "×", closeDialog, { "aria-label": t("close") });
  patch(dialog(), h("div.heading", {}, h("h2", { id: "dialog-title" }, title), close), body);
  dialog().showModal();
}
