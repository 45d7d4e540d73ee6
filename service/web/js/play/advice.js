// Help on the reader's turn: a hint against bots, and why a card may not be played.

import { request } from "../api/request.js";
import { button } from "../dom.js";
import { oneAtATime } from "../notices.js";
import { SEATS } from "../table/seats.js";
import { language } from "../words/index.js";
import { cardName } from "../words/say.js";
import { whyNot } from "./turn.js";
import { t, word } from "./words.js";

/** @param {Scene} scene @param {Action} action */
function nameOfMove({ phase }, { type, card, trump }) {
  if (card) return cardName(card);
  if (trump) return word("trump", trump);
  if (type === "tap") return t(phase === "double_tapping" ? "double_tap" : "tap");
  if (type === "pass") return t(phase === "choosing_trump" ? "pass_choice" : "pass");
  return type === "look" ? t("look") : type;
}

/** Both are about one version of the game, and lapse with it. @param {() => void} changed */
export function adviser(changed) {
  /** @type {(Hint & {language: string}) | undefined} */
  let hint;
  /** @type {{card: Card, version: number} | undefined} */
  let asked;
  const run = oneAtATime(changed);

  /** @param {Scene} scene */
  const current = ({ version, legal_actions }) =>
    legal_actions.length && hint?.version === version && hint.language === language()
      ? hint
      : undefined;

  return {
    /** @param {Scene} scene */
    advised: (scene) => current(scene)?.action,

    /** @param {Scene} scene @param {Card} card */
    askWhy({ version }, card) {
      asked = { card, version };
      changed();
    },

    /** @param {Scene} scene */
    sentence(scene) {
      if (asked?.version === scene.version) return whyNot(scene, asked.card);
      const { action, reason } = current(scene) ?? {};
      return action && t("advice", { move: nameOfMove(scene, action), reason });
    },

    /** @param {Scene} scene */
    button(scene) {
      if (scene.tournament) return null;
      if (SEATS.some((seat) => seat !== scene.you && !scene.seats[seat]?.bot)) return null;
      const ask = async () => {
        asked = undefined;
        hint = { language: language(), ...(await request("GET", `games/${scene.id}/hint`)) };
      };
      const props = { disabled: !scene.legal_actions.length };
      return button(".hint.small", t("hint"), () => run(ask), props);
    },
  };
}
