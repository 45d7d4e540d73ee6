// Choosing a preset, house rules and the bots' level. The presets and options come from the server.

import { OPTIONS } from "../../declared.js";
import { BOT_LEVELS } from "../api/tables.js";
import { button, h } from "../dom.js";
import { announce } from "../notices.js";
import { remember } from "../storage.js";
import { duration } from "../words/say.js";
import { amount, botLevel, menu, segments, tick } from "./fields.js";
import { carriedOver, withOption } from "./wish.js";
import { t, word } from "./words.js";

const CLOCKS = [15, 30, 60, 300, 24 * 3600];

/** @typedef {import("./wish.js").Wish} Wish */

/**
 * @param {import("../../declared.js").Option} declared @param {Rules[string] | undefined} value
 * @param {(chosen: Rules[string]) => void} set
 */
export function ruleInput(declared, value, set) {
  const { name, choices } = declared;
  const label = word("rule", name);
  if (choices.length)
    return menu(
      label,
      choices.map((it) => [it, word(name, it)]),
      String(value),
      set,
    );
  if (typeof declared.default === "boolean") return tick(label, Boolean(value), set);
  return amount(label, typeof value === "number" ? value : null, declared, set);
}

/** @param {Presets} presets @param {Wish} wish @param {(change: Partial<Wish>) => void} change */
export function options({ presets }, wish, change) {
  const { preset } = wish;
  /** @param {string} wanted */
  const rulesOf = (wanted) => presets.find(({ name }) => name === wanted)?.rules ?? {};
  const base = rulesOf(preset);
  const rules = { ...base, ...wish.own };
  const changed = Object.keys(wish.own).filter((name) => wish.own[name] !== base[name]).length;

  /** @param {string} name */
  function choosePreset(name) {
    const { kept, dropped } = carriedOver(wish.own, rulesOf(name));
    const labels = dropped.map((option) => word("rule", option)).join(", ");
    if (labels) announce(t("rules_dropped", { rules: labels, preset: word("preset", name) }));
    change({ preset: name, own: kept });
  }

  /** @param {import("../../declared.js").Option} declared */
  const option = (declared) =>
    ruleInput(declared, rules[declared.name], (chosen) =>
      change({ own: withOption(wish.own, base, declared.name, chosen) }),
    );

  /** @type {[string, string][]} */
  const clocks = CLOCKS.map((seconds) => [String(seconds), duration(seconds)]);
  const names = presets.map(({ name }) => name);
  const about = word("about", preset);
  return [
    segments(t("rules"), names, preset, (name) => word("preset", name), choosePreset),
    h("p.aside.about", {}, about),
    segments(
      t("bots"),
      BOT_LEVELS,
      botLevel(),
      (level) => word("level", level),
      (level) => {
        remember("bot", level);
        change({});
      },
    ),
    h(
      "details",
      {},
      h(
        "summary",
        {},
        t("house_rules"),
        changed > 0 && h("mark", {}, t("changed", { n: changed })),
      ),
      OPTIONS.map(option),
      menu(t("clock"), [["", t("none")], ...clocks], String(wish.turn_seconds ?? ""), (seconds) =>
        change({ turn_seconds: Number(seconds) || null }),
      ),
      wish.turn_seconds !== null &&
        tick(t("stand_in"), wish.stand_in, (stand_in) => change({ stand_in })),
      button(".plain", t("reset_rules"), () => change({ own: {} }), { disabled: !changed }),
    ),
    tick(t("list_in_lobby"), wish.listed, (listed) => change({ listed })),
  ];
}
