// What happens at a table without the reader seeing who did it: the clock moves, and people go.

import { announce } from "../notices.js";
import { cardName, shortName } from "../words/say.js";
import { t } from "./words.js";

/**
 * Gives a function for each entry as it arrives, since the pacer skips some when it is behind.
 * @param {View} first @param {() => View} latest
 */
export function newsOf(first, latest) {
  const away = new Set(first.away);
  return (/** @type {Entry} */ { event }) => {
    if (!("seat" in event) || !event.seat) return;
    const [view, { seat }] = [latest(), event];
    const [name, own] = [shortName(view, seat), seat === view.you];
    if (event.type === "SeatAway") {
      away.add(seat);
      if (!own) announce(t("went_away", { name }));
    } else if (event.type === "SeatBack") {
      away.delete(seat);
      if (!own) announce(t("came_back", { name }));
    } else if (event.type === "BotTookOver") {
      away.delete(seat);
      announce(t("bot_took_over", { seat: t(`seat.${seat}`) }));
    } else if (event.auto && !away.has(seat) && !view.seats[seat]?.bot) {
      const card = event.type === "CardPlayed" && cardName(event.card);
      const what = card ? "card" : "call";
      // Whoever missed their turn was not looking, so for them it stays.
      announce(t(own ? `timed_out.your_${what}` : `timed_out.${what}`, { name, card }), own);
    }
  };
}
