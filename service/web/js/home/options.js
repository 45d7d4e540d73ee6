// Choosing a preset, house rules and the bots' level. The presets and options come from the server.

import { OPTIONS } from "../../declared.js";
import { BOT_LEVELS } from "../api/tables.js";
import { h } from "../dom.js";
import { remember } from "../storage.js";
import { t, word } from "../words/index.js";
import { duration } from "../words/say.js";
import { amount, botLevel, menu, segments, tick } from "./fields.js";

const CLOCKS = [15, 30, 60, 300, 24 * 3600];

/** @typedef {{rules: Rules, turn_seconds: number | null, visibility: string}} Wish the body of a new game */

/** Turning a switch on turns off those that cannot go with it. @param {import("../../declared.js").Option} option */
function rivalsOff({ name, not_with }) {
  const rivals = OPTIONS.filter((it) => not_with.includes(it.name) || it.not_with.includes(name));
  return Object.fromEntries(rivals.map((it) => [it.name, false]));
}

/** @param {Presets} presets @param {Wish} wish @param {(change: Partial<Wish>) => void} change */
export function options({ presets }, wish, change) {
  const preset = String(wish.rules.preset);
  const rules = { ...presets.find(({ name }) => name === preset)?.rules, ...wish.rules };

  /** @param {import("../../declared.js").Option} declared */
  function option(declared) {
    const { name, choices } = declared;
    const [label, value] = [word("rule", name), rules[name]];
    /** @param {Rules[string]} chosen */
    const set = (chosen) =>
      change({
        rules: { ...wish.rules, ...(chosen === true && rivalsOff(declared)), [name]: chosen },
      });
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

  /** @type {[string, string][]} */
  const clocks = CLOCKS.map((seconds) => [String(seconds), duration(seconds)]);
  const names = presets.map(({ name }) => name);
  const about = word("about", preset);
  return [
    segments(
      t("rules"),
      names,
      preset,
      (name) => word("preset", name),
      (name) => change({ rules: { preset: name } }),
    ),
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
      h("summary", {}, t("house_rules")),
      OPTIONS.map(option),
      menu(t("clock"), [["", t("none")], ...clocks], String(wish.turn_seconds ?? ""), (seconds) =>
        change({ turn_seconds: Number(seconds) || null }),
      ),
    ),
    tick(t("list_in_lobby"), wish.visibility === "public", (listed) =>
      change({ visibility: listed ? "public" : "unlisted" }),
    ),
  ];
}
