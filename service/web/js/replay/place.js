// Where in the game an entry stands, as a card player would say it.

import { leftOf } from "../proof/shuffle.js";
import { SEATS } from "../table/seats.js";

/** @typedef {{deal: number, part: import("./timeline.js").Part, seat: Seat | undefined}} Place */

/**
 * The entry itself may be changed or missing, so the sound ones before it decide where they can.
 * @param {Entry[]} entries @param {number} version @returns {Place}
 */
export function placeOf(entries, version) {
  const before = entries.slice(0, version - 1).map(({ event }) => event);
  const own = /** @type {{type?: unknown, seat?: unknown}} */ (entries[version - 1]?.event ?? {});
  const deal = before.filter(({ type }) => type === "Dealt").length;
  const since = before.slice(before.findLastIndex(({ type }) => type === "Dealt") + 1);
  const cards = since.filter((event) => event.type === "CardPlayed");
  const seat = SEATS.find((each) => each === own.seat);
  if (cards.length === 32 || !deal) {
    const counted = !deal || since.some(({ type }) => type === "DealScored");
    if (counted && own.type === "Dealt") return { deal: deal + 1, part: 0, seat: undefined };
    return { deal, part: deal ? "count" : 0, seat: deal ? undefined : seat };
  }
  const [last, isCard] = [cards.at(-1), own.type === "CardPlayed"];
  const part = last || isCard ? Math.floor(cards.length / 4) + 1 : 0;
  return { deal, part, seat: last && isCard ? (last.trick_winner ?? leftOf(last.seat, 1)) : seat };
}
