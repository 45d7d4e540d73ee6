// Getting about in a replay: by step, by deal and trick, and by address.

import { button, h, svg } from "../dom.js";
import { t } from "./words.js";

/** @typedef {import("./timeline.js").Step} Step */

/** The end of a step's address: `/7/5` for trick 5 of deal 7. @param {Step} step */
export const tailOf = ({ scene, part }) => `/${scene.deal}${part ? `/${part}` : ""}`;

/**
 * Where a trick lies whole on the table. Failing that, the start of the deal or of the game.
 * @param {Step[]} steps @param {unknown} deal @param {unknown} [part]
 */
export function find(steps, deal, part) {
  /** @param {Step} step */
  const inDeal = (step) => step.scene.deal === Number(deal);
  /** @param {Step} step */
  const ends = (step) =>
    inDeal(step) &&
    String(step.part) === String(part) &&
    ["CardPlayed", "DealScored"].includes(step.event.type);
  return Math.max(steps.findLastIndex(ends), steps.findIndex(inDeal), 0);
}

/** @param {Step["part"]} part */
function partName(part) {
  if (part === "count") return t("the_count");
  return part ? t("trick_number", { trick: part }) : t("calls");
}

/**
 * @param {Step[]} steps @param {number} place @param {string} sentence
 * @param {(to: number, passing?: boolean) => void} go
 */
export function controls(steps, place, sentence, go) {
  const { scene, part } = /** @type {Step} */ (steps[place]);
  /** @param {"previous" | "next"} key @param {string} d @param {number} step */
  const arrow = (key, d, step) =>
    button(
      ".step",
      svg("svg", { viewBox: "0 0 24 24" }, svg("path", { d })),
      () => go(place + step),
      {
        "aria-label": t(key),
      },
    );
  /** @param {(value: string) => void} use */
  const reading = (use) => (/** @type {{target: HTMLInputElement}} */ event) =>
    use(event.target.value);
  const deals = [...new Set(steps.map((step) => step.scene.deal))].map((deal) =>
    h("option", { value: deal, selected: deal === scene.deal }, t("deal", { deal })),
  );
  const inDeal = steps.filter((step) => step.scene.deal === scene.deal);
  const parts = [...new Set(inDeal.map((step) => step.part))].map((each) =>
    h("option", { value: each, selected: each === part }, partName(each)),
  );
  const toDeal = reading((deal) => go(find(steps, deal)));
  const toPart = reading((each) => go(find(steps, scene.deal, each)));
  return h(
    "div.controls",
    {},
    h("select.to-deal", { "aria-label": t("jump"), onchange: toDeal }, deals),
    h("select.to-trick", { "aria-label": t("jump_trick"), onchange: toPart }, parts),
    h("input", {
      type: "range",
      min: 0,
      max: steps.length - 1,
      value: place,
      oninput: reading((to) => go(Number(to), true)),
      onchange: reading((to) => go(Number(to))),
      "aria-label": t("position"),
      "aria-valuetext": sentence,
    }),
    arrow("previous", "M15 5l-7 7 7 7", -1),
    arrow("next", "M9 5l7 7-7 7", 1),
  );
}
