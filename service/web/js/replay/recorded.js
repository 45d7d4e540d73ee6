// A game as its file alone tells it, for a server that does not have it.

import { OPTIONS } from "../../declared.js";
import { wellFormed } from "../proof/form.js";
import { formatOf, NEWER } from "../proof/formats.js";

/** The entries before the first that is unsound, or that the page cannot read. @param {import("./check.js").Checked} checked */
export function followable({ report, record }) {
  const all = record?.entries ?? [];
  if (report.verdict === "newer" || all[0]?.event?.type !== "GameCreated") return [];
  // With a bad signature every entry is in doubt, but each can be shown.
  const located = report.verdict === "unsound" && !["signature", "format"].includes(report.flaw);
  const entries = located ? all.slice(0, report.version - 1) : all;
  const bad = entries.findIndex((it) => formatOf(it?.event) === NEWER || !wellFormed(it?.event));
  return bad < 0 ? entries : entries.slice(0, bad);
}

/** A record has no names, so each player goes by their seat. @param {Entry[]} entries @returns {View} */
export function viewOf(entries) {
  const events = entries.map(({ event }) => event);
  const created = /** @type {GameCreated} */ (events[0]);
  const ended = events.find((event) => event.type === "GameEnded");
  const sitters = events
    .filter((event) => event.type === "SeatTaken")
    .map(({ seat, bot }) => [seat, bot ? { bot } : {}]);
  const usual = Object.fromEntries(OPTIONS.map((option) => [option.name, option.default]));
  const nothing = { north_south: 0, east_west: 0 };
  /** The timeline fills in all that belongs to a deal. @type {Partial<View>} */
  const view = {
    status: ended?.winner || ended?.reason === "deal_limit" ? "finished" : "abandoned",
    origin: created.origin,
    prepared: created.prepared,
    rules: { ...usual, ...created.rules },
    turn_seconds: created.turn_seconds ?? null,
    absence: created.absence ?? "wait",
    seats: Object.fromEntries(sitters),
    you: null,
    score: events.findLast((event) => event.type === "DealScored")?.score ?? nothing,
    winner: ended?.winner ?? null,
    end_reason: ended?.reason ?? null,
    conceded_by: (ended && Reflect.get(ended, "seat")) ?? null,
  };
  return /** @type {View} */ (view);
}
