// Drawing cards. A face is 100 by 140, and its lower half is the upper half turned round.

import { h, svg } from "../dom.js";
import { word } from "../words/index.js";
import { cardName } from "../words/say.js";
import { colourOf, pip, suitIcon } from "./suits.js";

const RANKS = "TAKQJ987";
const SUITS = "SHCD";

/** The heights of the pips in each outer column, and in the middle one. @type {Record<string, number[][]>} */
const PIPS = {
  7: [[34, 70, 106], [52]],
  8: [
    [34, 70, 106],
    [52, 88],
  ],
  9: [[29, 56, 84, 111], [70]],
  T: [
    [29, 56, 84, 111],
    [42.5, 97.5],
  ],
};

/** Hair, then what is worn on it. @type {Record<string, string[]>} */
const COURT = {
  K: ["M41 33h18v13q-1 9-9 13-8-4-9-13Z", "M41 34l-2-14 6 6 5-9 5 9 6-6-2 14Z"],
  Q: ["M50 28c-13 0-9 14-14 25h28c-5-11-1-25-14-25Z", "M42 33l-1-8 5 3 4-7 4 7 5-3-1 8q-8-3-16 0Z"],
  J: ["M41 33h18l2 14H39Z", "M38 34q0-9 13-8 5-8 13-8-1 6-7 10 5 2 4 6Z"],
};

/** Black and red suits by turns, and each from the manille down. @param {Card[]} hand */
export function sortHand(hand) {
  /** @param {Card} card */
  const place = (card) => SUITS.indexOf(card.charAt(1)) * 8 + RANKS.indexOf(card.charAt(0));
  return [...hand].sort((a, b) => place(a) - place(b));
}

/** @param {() => Child} half */
const bothWays = (half) => [half(), svg("g", { transform: "rotate(180 50 70)" }, half())];

/** @param {string} rank @param {string} suit */
function middle(rank, suit) {
  const [hair, hat] = COURT[rank] ?? [];
  if (hair) {
    const figure = () => [
      svg("path.robe", { d: "M31 70.5q0-17 14-19h10q14 2 14 19Z" }),
      svg("path.trim", { d: "M38 55l12 15 12-15" }),
      svg("path.hair", { d: hair }),
      svg("ellipse.skin", { cx: 50, cy: 39.5, rx: 6.8, ry: 8.5 }),
      svg("path.features", { d: "M46.5 39h1.5m4 0h1.5M48.5 44q1.5 1 3 0" }),
      svg("path.gold", { d: hat }),
    ];
    return [svg("rect.frame", { x: 30, y: 13, width: 40, height: 114, rx: 4 }), bothWays(figure)];
  }
  const [outer, inner] = PIPS[rank] ?? [];
  if (!outer || !inner) return pip(suit, 50, 70, 44);
  return [
    outer.map((y) => [pip(suit, 38.5, y, 16), pip(suit, 61.5, y, 16)]),
    inner.map((y) => pip(suit, 50, y, 16)),
  ];
}

/** @param {Card} name */
export function card(name) {
  const [rank = "", suit = ""] = name;
  const squeeze = rank === "T" && { textLength: 25, lengthAdjust: "spacingAndGlyphs" };
  const corner = () => [
    svg("text", { x: 16.5, y: 28, ...squeeze }, word("index", rank)),
    pip(suit, 16.5, 43, 19),
  ];
  return svg(
    "svg.card",
    { class: colourOf(suit), viewBox: "0 0 100 140", role: "img", "aria-label": cardName(name) },
    // The manille has a gold edge.
    rank === "T" && svg("rect.edge", { x: 2, y: 2, width: 96, height: 136, rx: 6.5 }),
    bothWays(corner),
    middle(rank, suit),
  );
}

/** A card where there is no room for a face. @param {Card} name @param {boolean} [marked] */
export function tile(name, marked) {
  const [rank = "", suit = ""] = name;
  const props = { role: "img", "aria-label": cardName(name), "data-key": name };
  const classes = `${colourOf(suit)}${marked ? " marked" : ""}`;
  return h("span.tile", { ...props, class: classes }, word("index", rank), suitIcon(suit));
}

/** @param {number} count */
export const backs = (count) => Array.from({ length: count }, () => h("span.back"));
