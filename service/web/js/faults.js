// A refusal that is about one field of a form is shown at that field.

import { h } from "./dom.js";

const ID = "fault";
const MARKS = { "aria-invalid": "true", "aria-describedby": ID };

/** @type {import("./api/request.js").Refusal | undefined} */
let shown;

/**
 * An input with its label, and what is wrong with it.
 * @param {string} selector of the label @param {string} label
 * @param {string} field its name in the request @param {import("./dom.js").Props} props
 */
export function labelledInput(selector, label, field, props) {
  const fault = shown?.field === field ? shown : undefined;
  const own = { "data-field": field, oninput: () => shown?.field === field && clearFault() };
  const input = h("input", { ...props, ...own, ...(fault && MARKS) });
  return [h(selector, {}, label, input), fault && note(fault, label)];
}

/** False if its field is not on the page. @param {import("./api/request.js").Refusal} refusal */
export function showFault(refusal) {
  const input = document.querySelector(`[data-field="${CSS.escape(refusal.field)}"]`);
  const label = input?.closest("label");
  if (!(input instanceof HTMLElement && label)) return false;
  clearFault();
  shown = refusal;
  for (const [name, value] of Object.entries(MARKS)) input.setAttribute(name, value);
  label.after(note(refusal, label.textContent ?? ""));
  input.closest("details")?.setAttribute("open", "");
  input.focus();
  return true;
}

export function clearFault() {
  shown = undefined;
  document.getElementById(ID)?.remove();
  const input = document.querySelector(`[aria-describedby="${ID}"]`);
  for (const name of Object.keys(MARKS)) input?.removeAttribute(name);
}

/** The reader knows the field by its label. @param {import("./api/request.js").Refusal} refusal @param {string} label */
function note({ message, field, language }, label) {
  const text = message.startsWith(field) ? label + message.slice(field.length) : message;
  return h("p.fault", { id: ID, role: "alert", lang: language }, text);
}
