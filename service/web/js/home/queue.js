// Quick match: a ticket, which the player's stream turns into a seat.

import { request } from "../api/request.js";
import { joinTable } from "../api/tables.js";
import { button, h } from "../dom.js";
import { goToTable, showRefusal } from "../notices.js";
import { termsOf } from "./wish.js";
import { t } from "./words.js";

const BOTS_AFTER_SECONDS = 60;
// Strangers do not wait for each other without end.
const USUAL_CLOCK = 60;

/** @param {() => void} changed @param {AbortSignal} signal */
export function matchQueue(changed, signal) {
  /** @type {Ticket | null} */
  let ticket = null;
  // A ticket stays `matched` for a while. Only one that was waited for here opens its table.
  let [awaited, opened] = ["", ""];
  const waiting = () => ticket?.status === "waiting";
  const leave = () => request("DELETE", "quick-match").catch(showRefusal);

  /** @param {Ticket | null} latest */
  function take(latest) {
    ticket = latest;
    if (latest && waiting()) awaited = latest.id;
    const game = latest?.id === awaited && latest.game;
    if (game && game !== opened) {
      opened = game;
      joinTable(game).then(() => goToTable(game), showRefusal);
    }
    changed();
  }

  /** @param {import("./wish.js").Wish} wish */
  async function join(wish) {
    const terms = termsOf({ ...wish, turn_seconds: wish.turn_seconds ?? USUAL_CLOCK });
    /** @type {Ticket} */
    const given = await request("POST", "quick-match", {
      body: { ...terms, bots_after: BOTS_AFTER_SECONDS },
    });
    awaited = given.id;
    // The stream may have been quicker, and then knows better.
    take(ticket?.id === given.id ? ticket : given);
  }

  /** @param {() => void} start */
  const controls = (start) => [
    waiting()
      ? button(".large.queue", t("stop_queueing"), leave)
      : button(".large.queue", t("find_players"), start),
    h("p.queueing.aside", { role: "status" }, waiting() && t("queueing")),
  ];

  // On another screen nobody would hear of the match.
  signal.addEventListener("abort", () => waiting() && leave());
  return { take, join, waiting, controls };
}
