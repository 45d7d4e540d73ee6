// The host's invitations: who is invited, and inviting someone from an earlier game.

import { me, request } from "../api/request.js";
import { invite, uninvite } from "../api/tables.js";
import { button, h } from "../dom.js";
import { liveDialog } from "../notices.js";
import { readBlocks } from "../people/profile.js";
import { t } from "./words.js";

/** @param {Game} game */
const peopleAt = (game) =>
  Object.values(game.seats).flatMap((it) =>
    it?.player && it.name ? { id: it.player, name: it.name } : [],
  );

/** Invited, or with a seat kept, and not here yet. @param {View} view */
export function expected(view) {
  const here = peopleAt(view).map(({ id }) => id);
  const all = new Set([...view.invited, ...Object.values(view.reserved)]);
  return [...all].filter((id) => !here.includes(id));
}

/** @param {Person} person @param {Child} control */
const row = ({ id, name }, control) => h("li", { "data-key": id }, h("bdi", {}, name), control);

/** @param {View} view @param {(id: string) => string} nameFor @param {import("./waiting.js").Run} run */
export function guestList(view, nameFor, run) {
  const guests = expected(view).filter((id) => id !== me()?.id);
  const rows = guests.map((id) => {
    const name = nameFor(id) || t("a_player");
    const withdraw = () => run(() => uninvite(view.id, id));
    const label = { "aria-label": `${t("withdraw")} (${name})` };
    return row({ id, name }, button(".small", t("withdraw"), withdraw, label));
  });
  return rows.length > 0 && h("ul.people", { "aria-label": t("invited") }, rows);
}

/** @param {View} view */
export function openInviting(view) {
  /** @type {Person[] | undefined} */
  let known;
  const invited = new Set(expected(view));

  /** @param {Person} person */
  function control({ id, name }) {
    if (invited.has(id)) return h("small", { role: "status" }, t("invited"));
    const send = () => run(() => invite(view.id, id).then(() => invited.add(id)));
    return button(".small", t("invite_one"), send, {
      "aria-label": `${t("invite_one")} (${name})`,
    });
  }

  const run = liveDialog(t("invite_player"), () => {
    const rows = known?.map((person) => row(person, control(person)));
    return rows && (rows.length ? h("ul.people", {}, rows) : h("p", {}, t("nobody_known")));
  });
  run(async () => {
    /** @type {[{games: Listed[]}, {player: string}[]]} */
    const [{ games }, blocks] = await Promise.all([
      request("GET", "players/me/games?limit=50"),
      readBlocks(),
    ]);
    const others = new Map(games.flatMap(peopleAt).map((person) => [person.id, person]));
    for (const { id } of peopleAt(view)) others.delete(id);
    for (const { player } of blocks) others.delete(player);
    others.delete(me()?.id ?? "");
    known = [...others.values()];
  });
}
