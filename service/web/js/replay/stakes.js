// A deal's factors, looked up in what the server's rules declare: a record does not have them.

import { STAKES } from "../../declared.js";

/** All that a factor can depend on. @param {Calls} calls */
const kind = ({ trump, blind, tapped_by, double_tapped_by }) =>
  [trump === "no_trump", blind, tapped_by, double_tapped_by].map(Boolean).join();

/** @param {number} version of the rules @param {Scene} scene @param {ScoredDeal[]} before */
export function stakes(version, { calls, rules }, before) {
  const table = STAKES[version];
  const untied = before.findLastIndex(({ points }) => points.north_south !== points.east_west);
  const runs = table?.ties[String(rules.tie)] ?? [];
  const called = calls && table?.calls.find((row) => kind(row.calls) === kind(calls));
  const tied = runs[before.length - 1 - untied] ?? runs.at(-1) ?? [];
  const factors = [...(called?.factors ?? []), ...tied];
  const product = factors.reduce((sum, { factor }) => sum * factor, 1);
  return { factors, multiplier: Math.min(product, Number(rules.max_multiplier ?? product)) };
}
