// One figure on a line: a band for what is usual, a tick for the average, a dot for the reader.

import { svg } from "../dom.js";
import { t } from "./words.js";

/**
 * @typedef {{total: number, expected: number, usual_from: number, usual_to: number,
 *   unusual: boolean, sentence: string}} Figure
 */

const [WIDTH, MARGIN, LINE] = [300, 14, 34];

/** @param {Figure} figure @param {(total: number) => string} shown */
export function scale({ total, expected, usual_from, usual_to, unusual }, shown) {
  const reach = 1.4 * Math.max(expected - usual_from, usual_to - expected);
  const step = (WIDTH / 2 - MARGIN) / Math.max(reach, Math.abs(total - expected));
  const x = (/** @type {number} */ value) => WIDTH / 2 + (value - expected) * step;
  const label = t("picture", {
    own: shown(total),
    expected: shown(expected),
    from: shown(usual_from),
    to: shown(usual_to),
  });
  // Near an end the words stay inside the picture.
  const middle = Math.min(Math.max(x(total), 50), WIDTH - 50);
  return svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} 66`, role: "img", "aria-label": label },
    svg("path.line", { d: `M${MARGIN} ${LINE}H${WIDTH - MARGIN}` }),
    svg("rect", { x: x(usual_from), y: LINE - 9, width: x(usual_to) - x(usual_from), height: 18 }),
    svg("path.average", { d: `M${x(expected)} ${LINE - 12}v28` }),
    svg("text", { x: x(expected), y: LINE + 28 }, t("expected", { value: shown(expected) })),
    svg("circle", { cx: x(total), cy: LINE, r: 6, class: unusual && "unusual" }),
    svg("text.own", { x: middle, y: LINE - 18 }, t("yours", { value: shown(total) })),
  );
}
