// The screen on the wall: the draw, the clock and the standings. Long lists turn their own pages.

import { button, h } from "../dom.js";
import { clockFace } from "./clock.js";
import { findHall, linkTo, qrCode } from "./hall.js";
import { gamesNow, pairOf, progress, resultOf, sittingOut, titleOf } from "./parts.js";
import { readRound } from "./round.js";
import { standingsTable } from "./standings.js";
import { t } from "./words/index.js";

/** @import {Page, Round, Standing} from "./types.js" */

const PAGE_MS = 10_000;
const TABLES_ON_A_PAGE = 8;
const PLACES_ON_A_PAGE = 14;

/** @type {Page} */
export function bigScreen(evening) {
  /** @type {Round | null} */
  let round = null;
  /** @type {Standing[]} */
  let standings = [];
  /** @type {import("./hall.js").Link} */
  let link;
  let [turn, held] = [0, false];

  const turning = setInterval(() => {
    if (!held) turn++;
    evening.draw();
  }, PAGE_MS);
  evening.signal.addEventListener("abort", () => clearInterval(turning));

  /** @template T @param {string} title @param {T[]} items @param {number} most @param {(shown: T[]) => Child} list */
  function paged(title, items, most, list) {
    const pages = Math.ceil(items.length / most) || 1;
    const [page, size] = [turn % pages, Math.ceil(items.length / pages)];
    const heading = h("h2", {}, title, pages > 1 && h("small", {}, ` ${page + 1}/${pages}`));
    return h(
      "section",
      { "data-key": title },
      heading,
      list(items.slice(page * size, (page + 1) * size)),
    );
  }

  /** @param {Round} round */
  const tables = (round) =>
    paged(t("tab.round"), gamesNow(round), TABLES_ON_A_PAGE, (shown) => [
      h(
        "ul.wall-tables",
        {},
        shown.map((match) =>
          h(
            "li",
            {},
            h("b", {}, match.table),
            pairOf(round.names, match, "north_south"),
            pairOf(round.names, match, "east_west"),
            h("strong", {}, resultOf(match)),
          ),
        ),
      ),
      sittingOut(round),
    ]);

  const welcome = () =>
    h(
      "section.welcome",
      {},
      h("h2", {}, t(link.code ? "scan_to_join" : "not_drawn")),
      qrCode(link, t("qr_join")),
      link.code && h("p", {}, link.url),
    );

  async function fillScreen() {
    await document.documentElement.requestFullscreen();
    // Browsers offer this only on https and localhost.
    await navigator.wakeLock?.request().catch(() => {});
  }

  function hold() {
    held = !held;
    evening.draw();
  }

  function draw() {
    const { state } = evening;
    const over = state.status === "finished";
    const title = h(
      "div",
      {},
      h("h1", {}, h("bdi", {}, titleOf(state))),
      h("p", {}, progress(state)),
    );
    const ranking = paged(
      t(over ? "final_standings" : "tab.standings"),
      standings,
      PLACES_ON_A_PAGE,
      standingsTable,
    );
    const controls = [
      h("a.button.plain", { href: evening.href() }, t("back")),
      button(".plain", t(held ? "turn_pages" : "hold_page"), hold),
      document.fullscreenEnabled && button(".plain", t("full_screen"), fillScreen),
    ];
    return h(
      "div.wall",
      {},
      h("div.wall-top", {}, title, clockFace(state), round && !over && qrCode(link, t("qr_join"))),
      h("div.wall-body", {}, round ? [!over && tables(round), ranking] : welcome()),
      h("div.wall-controls", {}, controls),
    );
  }

  return {
    bare: true,
    async load() {
      link ??= await linkTo(await findHall(), evening.href());
      round = await readRound(evening);
      ({ standings } = await evening.get("/standings"));
    },
    draw,
  };
}
