// The player's own stream: their tables and invitations, their ticket, and a tournament's rounds.

import { keepOpen } from "./stream.js";

/**
 * @typedef {object} Listener
 * @property {(games: Listed[]) => void} [tables]
 * @property {(ticket: Ticket | null) => void} [ticket]
 * @property {(rounds: RoundCall[]) => void} [rounds]
 * @property {(error: unknown) => void} [refused]
 * @property {() => boolean} [eager] whether to listen on while the page is hidden
 */

/**
 * Each frame replaces the last of its kind, so there is nothing to resume. A hidden page lets go,
 * since a browser has only six connections to a server over HTTP/1.1.
 * @param {Listener} listener @param {AbortSignal} signal
 */
export function followPlayer(listener, signal) {
  /** @param {string} name @param {string} data */
  function take(name, data) {
    if (name === "tables") listener.tables?.(JSON.parse(data).games);
    else if (name === "ticket") listener.ticket?.(JSON.parse(data));
    else if (name === "rounds") listener.rounds?.(JSON.parse(data).rounds);
  }
  const source = {
    path: () => "players/me/stream",
    take,
    refused: listener.refused ?? (() => {}),
    dozing: () => document.hidden && !listener.eager?.(),
  };
  keepOpen(source, signal);
}
