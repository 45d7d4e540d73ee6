// The reader's turn. Every control here is one of the view's `legal_actions`, posted as it is.

import { button, h } from "../dom.js";
import { backs, card, sortHand } from "../table/cards.js";
import { nearSeat } from "../table/seats.js";
import { TRUMP_SUIT, trumpIcon } from "../table/suits.js";
import { t, word } from "../words/index.js";
import { nameOf } from "../words/say.js";

/** @typedef {(action: Action) => void} Act */

/**
 * The second click of a double click may land on whatever has taken the first one's place.
 * @param {Act} act @param {Action | undefined} action
 */
const once = (act, action) => (/** @type {MouseEvent} */ event) => {
  if (action && event.detail < 2) act(action);
};

/** @param {Scene} scene */
export function prompt(scene) {
  const { turn, taken_by, phase } = scene;
  if (taken_by) return t("did.take", { name: nameOf(scene, taken_by) });
  if (scene.legal_actions.length) return t(phase === "playing" ? "your_card" : "your_turn");
  return turn && turn !== scene.you ? t("waiting_for", { name: nameOf(scene, turn) }) : "";
}

/** @param {Scene} scene @param {Act} act */
export function hand(scene, act) {
  if (!scene.hand) {
    const n = scene.cards_left[nearSeat(scene)];
    return h("div.hand", { role: "img", "aria-label": t("cards_left", { n }) }, backs(n));
  }
  const choosing = scene.legal_actions.some((action) => action.type === "play_card");
  const cards = sortHand(scene.hand).map((name) => {
    const action = scene.legal_actions.find((it) => it.type === "play_card" && it.card === name);
    const props = { disabled: !action, "data-key": name };
    return button(".held.move", card(name), once(act, action), props);
  });
  const props = { role: "group", "aria-label": t("your_hand"), class: choosing && "choosing" };
  return h("div.hand", props, cards);
}

/** Looking, naming trump, tapping and passing. @param {Scene} scene @param {Act} act */
export function calls(scene, act) {
  /** @param {string} type */
  const all = (type) => scene.legal_actions.filter((action) => action.type === type);
  /** @param {string} type @param {string} style @param {string} label */
  const offer = (type, style, label) =>
    all(type).map((action) =>
      button(`.move${style}`, label, once(act, action), { "data-key": type }),
    );
  const trumps = all("choose_trump").map((action) => {
    const { trump = "", blind } = action;
    const name = word("trump", trump);
    return button(".move", [trumpIcon(trump), name], once(act, action), {
      class: !(trump in TRUMP_SUIT) && "wide",
      "data-key": trump,
      "aria-label": blind && t("blind_trump", { trump: name }),
    });
  });
  const look = offer("look", ".primary.wide", t("look"));
  const tap = offer("tap", "", t(scene.phase === "double_tapping" ? "double_tap" : "tap"));
  const choosing = scene.phase === "choosing_trump";
  const pass = choosing
    ? offer("pass", ".wide", t("pass_choice"))
    : offer("pass", ".primary", t("pass"));
  const question = choosing && scene.you !== scene.dealer ? "after_pass" : scene.phase;
  if (!(trumps.length || look.length || tap.length || pass.length)) return null;
  return h(
    "div.calls.paper",
    { role: "group", "aria-labelledby": "question", "data-key": scene.phase },
    look,
    h("p.wide", { id: "question" }, word("ask", question)),
    trumps,
    pass,
    tap,
  );
}
