// Links that work on someone else's phone, and their QR codes.

import { svg } from "../dom.js";
import { recall, remember } from "../storage.js";

const QUIET_ZONE = 4;
const THIS_MACHINE = /^(localhost|127(\.\d+){3}|\[::1?\]|0\.0\.0\.0)$/;

/**
 * `reach` is how others get here: by the page's own address, by one of this machine's `addresses`,
 * or not at all, since the server listens to this machine alone or it is on no network.
 * @typedef {{reach: "same" | "network" | "closed" | "offline", addresses: string[], host?: string}} Hall
 * @returns {Promise<Hall>}
 */
export async function findHall() {
  if (!THIS_MACHINE.test(location.hostname)) {
    return { reach: "same", addresses: [], host: location.hostname };
  }
  /** @type {{listening: boolean, addresses: string[]}} */
  const { listening, addresses } = await fetch("web/hall.json")
    .then((answer) => answer.json())
    .catch(() => ({ listening: false, addresses: [] }));
  const host = addresses.find((address) => address === recall("hall")) ?? addresses[0];
  if (!host) return { reach: listening ? "offline" : "closed", addresses: [] };
  return { reach: "network", addresses, host };
}

/** @param {string} address */
export const chooseAddress = (address) => remember("hall", address);

/** @typedef {{url: string, code: number[][] | null}} Link */

/** It has no code if no phone could follow it. @param {Hall} hall @param {string} hash @returns {Promise<Link>} */
export async function linkTo({ host }, hash) {
  const url = new URL(location.pathname + hash, location.href);
  if (!host) return { url: url.href, code: null };
  url.hostname = host;
  const code = await fetch("web/qr", { method: "POST", body: url.href })
    .then((answer) => (answer.ok ? answer.json() : null))
    .catch(() => null);
  return { url: url.href, code };
}

/** @param {Link} link @param {string} label */
export function qrCode({ code }, label) {
  if (!code) return null;
  const squares = code.flatMap((row, y) =>
    row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : "")),
  );
  const side = code.length + 2 * QUIET_ZONE;
  const viewBox = `${-QUIET_ZONE} ${-QUIET_ZONE} ${side} ${side}`;
  return svg(
    "svg.qr",
    { viewBox, role: "img", "aria-label": label, "shape-rendering": "crispEdges" },
    svg("rect", { x: -QUIET_ZONE, y: -QUIET_ZONE, width: side, height: side, fill: "#fff" }),
    svg("path", { d: squares.join(""), fill: "#000" }),
  );
}
