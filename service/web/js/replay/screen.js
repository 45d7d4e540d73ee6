// A game that has ended, card by card.

import { request, requestText } from "../api/request.js";
import { button, h, patch, svg } from "../dom.js";
import { card, sortHand } from "../table/cards.js";
import { felt } from "../table/felt.js";
import { chart, dealResult, scoreboard } from "../table/score.js";
import { nearSeat } from "../table/seats.js";
import { describe, nameOf, outcome } from "../words/say.js";
import { hindsight } from "./hindsight.js";
import { plot } from "./plot.js";
import { recordPanel } from "./record.js";
import { timeline } from "./timeline.js";
import { t, word } from "./words.js";

/** @type {Opener} */
export async function openReplay(root, signal, id) {
  /** @type {View} */
  const view = await request("GET", `games/${id}`, { signal });
  if (!view.end_reason || !view.deal) {
    location.replace(`#/game/${id}`);
    return () => {};
  }
  const [record, sheet] = await Promise.all([
    requestText("GET", `games/${id}/record`, { signal }),
    request("GET", `games/${id}/scoresheet`, { signal }),
  ]);
  /** @type {ScoredDeal[]} */
  const deals = sheet.rows;
  const steps = timeline(view, JSON.parse(record).entries, deals);
  const analysis = hindsight(id, deals.length, draw, signal);
  const proof = recordPanel(view, record, draw);
  let place = 0;

  /** @param {number} to */
  function go(to) {
    place = Math.max(0, Math.min(to, steps.length - 1));
    draw();
  }

  /** @param {KeyboardEvent} event */
  function onKey({ key, target, altKey, metaKey }) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    const elsewhere = /** @type {Element} */ (target).closest("input, select, dialog");
    if (step && !altKey && !metaKey && !elsewhere) go(place + step);
  }

  /** @param {Scene} scene @param {string} sentence */
  function controls(scene, sentence) {
    /** @param {"previous" | "next"} key @param {string} d @param {number} step */
    const arrow = (key, d, step) =>
      button(
        ".step",
        svg("svg", { viewBox: "0 0 24 24" }, svg("path", { d })),
        () => go(place + step),
        { "aria-label": t(key) },
      );
    const oninput = (/** @type {{target: HTMLInputElement}} */ { target }) =>
      go(Number(target.value));
    const jumps = steps.flatMap(({ event }, start) =>
      event.type === "Dealt"
        ? h(
            "option",
            { value: start, selected: event.deal === scene.deal },
            t("deal", { deal: event.deal }),
          )
        : [],
    );
    const labels = { "aria-label": t("position"), "aria-valuetext": sentence };
    return h(
      "div.controls",
      {},
      h("select", { "aria-label": t("jump"), onchange: oninput }, jumps),
      h("input", {
        type: "range",
        min: 0,
        max: steps.length - 1,
        value: place,
        oninput,
        ...labels,
      }),
      arrow("previous", "M15 5l-7 7 7 7", -1),
      arrow("next", "M9 5l7 7-7 7", 1),
    );
  }

  function draw() {
    const step = steps[place];
    if (signal.aborted || !step) return;
    const { scene, event } = step;
    const costly = analysis
      .of(scene.deal)
      .find((it) => event.type === "CardPlayed" && it.card === event.card);
    const name = view.conceded_by && nameOf(view, view.conceded_by);
    const ending =
      place === steps.length - 1
        ? ` ${word("ended", view.end_reason, { name })} ${outcome(view)}.`
        : "";
    const sentence = describe(scene, event) + ending;
    const hand = sortHand(scene.open?.[nearSeat(scene)] ?? []).map((name) =>
      h(
        "span.held",
        { "data-key": name, class: costly?.best_cards.includes(name) && "marked" },
        card(name),
      ),
    );
    const foot = [h("p.prompt", { role: "status" }, sentence), h("div.hand", {}, hand)];
    const centre = scene.result && dealResult(scene, scene.result);
    /** @param {Card} name */
    const jump = (name) =>
      go(
        steps.findIndex(
          (it) => it.scene.deal === scene.deal && "card" in it.event && it.event.card === name,
        ),
      );
    patch(
      root,
      h(
        "div.game.replay",
        {},
        h("h1.unseen", {}, t("replay")),
        scoreboard(scene),
        felt(scene, { foot, centre, costly }),
        controls(scene, sentence),
        h(
          "div.margin",
          {},

          h(
            "section.hindsight.paper",
            {},
            h("h2", {}, t("costly_cards")),
            analysis.list(scene, costly, jump),
          ),
          plot(view, deals, scene.deal),
          proof(),
          chart(view, deals),
        ),
      ),
    );
  }

  addEventListener("keydown", onKey, { signal });
  return draw;
}
