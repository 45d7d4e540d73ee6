import { button, h } from "./dom.js";
import { comment } from "./notices.js";
import { t } from "./words/index.js";

/** A link, and a button that copies it. @param {string} url @param {string} label */
export function shareLink(url, label) {
  /** @param {MouseEvent} event */
  async function copy(event) {
    const pressed = /** @type {HTMLElement} */ (event.target);
    /** @type {HTMLInputElement} */ (pressed.previousElementSibling).select();
    // Over plain http there is no navigator.clipboard.
    const written = navigator.clipboard?.writeText(url).then(
      () => true,
      () => false,
    );
    if (!((await written) || document.execCommand("copy"))) return;
    pressed.textContent = t("copied");
    comment(t("copied"));
  }
  const props = { readonly: true, value: url, "aria-label": label };
  return h("div.inline", {}, h("input", props), button(".primary", t("copy"), copy));
}
