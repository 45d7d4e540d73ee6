// Which record format an event needs, and whether it says more than any known format has.

import { EVENTS } from "../../declared.js";
import { jcs } from "./digests.js";

/** The format of what this page does not know. */
export const NEWER = Number.POSITIVE_INFINITY;

/** The lowest format that has this event. What is merely malformed is passed over. @param {any} event */
export function formatOf(event) {
  const { type, ...fields } = event ?? {};
  if (typeof type !== "string") return 1;
  const shape = Object.hasOwn(EVENTS, type) && EVENTS[type];
  return shape ? formatWithin(fields, shape) : NEWER;
}

/** @param {object} object @param {import("../../declared.js").Shape} shape @returns {number} */
function formatWithin(object, { since, fields }) {
  let needed = since;
  for (const [name, value] of Object.entries(object)) {
    const field = Object.hasOwn(fields, name) && fields[name];
    if (!field) return NEWER;
    if (jcs(value) === jcs(field.default)) continue;
    const isObject = typeof value === "object" && value && !Array.isArray(value);
    const within = field.inner && isObject ? formatWithin(value, field.inner) : 1;
    needed = Math.max(needed, field.since, within, formatOfValue(name, value, field.values));
  }
  return needed;
}

/** @param {string} name @param {any} value @param {Record<string, number>} known */
function formatOfValue(name, value, known) {
  const isWord =
    name === "rules_version" ? Number.isInteger(value) && value > 0 : typeof value === "string";
  if (!isWord || !Object.keys(known).length) return 1;
  return Object.hasOwn(known, value) ? Number(known[value]) : NEWER;
}
