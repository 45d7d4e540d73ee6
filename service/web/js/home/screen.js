// The first screen: a name, and three ways to a table.

import { request } from "../api/request.js";
import { seatBots, signIn, sit, sitAtOneOf } from "../api/tables.js";
import { button, h, patch } from "../dom.js";
import { oneAtATime, showRefusal } from "../notices.js";
import { sleep } from "../sleep.js";
import { card } from "../table/cards.js";
import { freeSeats } from "../table/seats.js";
import { t } from "../words/index.js";
import { botLevel, nameField, typedName } from "./fields.js";
import { gameLists, readLists } from "./lists.js";
import { MORE } from "./more.js";
import { options } from "./options.js";

const REFRESH_MS = 5000;
const FAN = ["JC", "QD", "KS", "AC", "TH"];

/** @type {Opener} */
export async function openHome(root, signal) {
  /** @type {Presets} */
  const presets = await request("GET", "presets", { signal });
  /** @type {import("./options.js").Wish} */
  const wish = { rules: { preset: presets.default }, turn_seconds: null, visibility: "unlisted" };
  /** @type {import("./lists.js").Lists | undefined} */
  let lists;
  const run = oneAtATime((busy) => root.setAttribute("aria-busy", String(busy)));

  /** @param {() => Promise<string>} findTable gives the id of a game */
  function enter(findTable) {
    const name = typedName();
    if (!name) return;
    run(async () => {
      await signIn(name);
      location.assign(`#/game/${await findTable()}`);
    });
  }

  /** @param {boolean} withBots */
  const create = (withBots) =>
    enter(async () => {
      const body = withBots ? { ...wish, visibility: "unlisted" } : wish;
      const { id } = await request("POST", "games", { body });
      await sit(id, "south");
      if (withBots) await seatBots(id, ["west", "north", "east"], botLevel(), showRefusal);
      return id;
    });

  /** @param {Game} game */
  const join = (game) =>
    enter(async () => {
      /** @type {View} */
      const view = await request("GET", `games/${game.id}`);
      if (!view.you) await sitAtOneOf(game.id, freeSeats(view));
      return game.id;
    });

  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    create(true);
  }

  function draw() {
    if (signal.aborted) return;
    const hero = h(
      "div.hero",
      {},
      h("div.fan", { "aria-hidden": "true" }, FAN.map(card)),
      h("h1", {}, "Manille"),
      h("p", {}, t("tagline")),
    );
    const form = h(
      "form.start.paper",
      { onsubmit, novalidate: true },
      nameField(),
      h("button.primary.large", {}, t("play_bots")),
      button(".large", t("play_friends"), () => create(false)),
      options(presets, wish, (change) => {
        Object.assign(wish, change);
        draw();
      }),
    );
    patch(
      root,
      h(
        "div.home",
        {},
        hero,
        form,
        h(
          "div.lists",
          {},
          lists && gameLists(lists, join),
          MORE.map((part) => part()),
        ),
      ),
    );
  }

  async function refresh() {
    while (!signal.aborted) {
      if (!document.hidden) {
        lists = await readLists(signal).catch(() => lists);
        draw();
      }
      await sleep(REFRESH_MS, signal);
    }
  }

  refresh();
  return draw;
}
