// Lists of games: the reader's own, the lobby, and those to replay.

import { me, request } from "../api/request.js";
import { button, h } from "../dom.js";
import { freeSeats, SEATS, teamsOf } from "../table/seats.js";
import { t } from "../words/index.js";
import { duration, outcome } from "../words/say.js";

/** @typedef {{own: Game[], lobby: Game[], past: Game[]}} Lists */

/** @param {AbortSignal} signal @returns {Promise<Lists>} */
export async function readLists(signal) {
  /** @param {string} path @returns {Promise<Game[]>} */
  const read = async (path) => (await request("GET", path, { signal })).games;
  // First, since a token that is no longer good is found out and forgotten here.
  const lobby = await read("lobby?limit=20");
  const own = me() ? await read("players/me/tables") : [];
  const past = me() ? await read("players/me/games?status=finished&limit=5") : [];
  return { own, past, lobby: lobby.filter(({ id }) => !own.some((game) => game.id === id)) };
}

/** @param {Lists} lists @param {(game: Game) => void} join */
export function gameLists({ own, lobby, past }, join) {
  /** @param {Game} game */
  const score = (game) =>
    teamsOf(game)
      .map((team) => game.score[team])
      .join(" – ");
  /** @param {Game} game */
  const seated = (game) =>
    [
      t("seats_taken", { n: 4 - freeSeats(game).length }),
      t("to", { target: game.rules.target }),
      game.turn_seconds && duration(game.turn_seconds),
    ]
      .filter(Boolean)
      .join(" · ");
  /** @param {Game} game */
  const resume = (game) =>
    row(
      game,
      game.status === "waiting" ? seated(game) : score(game),
      h(
        "a.button.small",
        { href: `#/game/${game.id}`, class: game.your_turn && "primary" },
        t(game.your_turn ? "your_turn" : "open"),
      ),
    );
  /** @param {Game} game */
  const replay = (game) =>
    row(
      game,
      `${outcome(game)} · ${score(game)}`,
      h("a.button.small", { href: `#/replay/${game.id}` }, t("replay")),
    );
  const joinable = lobby.map((game) =>
    row(
      game,
      seated(game),
      button(".small", t("join"), () => join(game)),
    ),
  );
  return [
    own.length > 0 && list("your_tables", own.map(resume)),
    list("lobby", joinable),
    past.length > 0 && list("past_games", past.map(replay)),
  ];
}

/** @param {"your_tables" | "lobby" | "past_games"} title @param {Element[]} rows */
function list(title, rows) {
  const body = rows.length ? h("ul", {}, rows) : h("p", {}, t("lobby_empty"));
  return h("section.games", { "data-key": title }, h("h2", {}, t(title)), body);
}

/** @param {Game} game @param {string} state @param {Child} action */
function row(game, state, action) {
  const sitters = SEATS.filter((seat) => seat !== game.you).map((seat) => game.seats[seat]);
  const names = sitters.flatMap((sitter) => sitter?.name ?? []).join(", ");
  const title = names || t(sitters.some((sitter) => sitter?.bot) ? "with_bots" : "new_table");
  return h(
    "li",
    { "data-key": game.id },
    h("div", {}, h("bdi", {}, title), h("small", {}, state)),
    action,
  );
}
