// A game, from the empty table to the rematch.

import { request } from "../api/request.js";
import { follow } from "../api/stream.js";
import { act, rematch } from "../api/tables.js";
import { button, h, patch } from "../dom.js";
import { closeDialog, comment, oneAtATime, openDialog, showRefusal } from "../notices.js";
import { sleep } from "../sleep.js";
import { felt } from "../table/felt.js";
import { houseRules } from "../table/rules.js";
import { chart, dealResult, scoreboard } from "../table/score.js";
import { teamsOf } from "../table/seats.js";
import { t, word } from "../words/index.js";
import { describe, nameOf, outcome } from "../words/say.js";
import { playByKeys } from "./keys.js";
import { Pacer } from "./pace.js";
import { calls, hand, prompt } from "./turn.js";
import { waitingTable } from "./waiting.js";

const TICK_MS = 500;
const ECHO_MS = 2000;

/** @type {Opener} */
export async function openGame(root, signal, id) {
  /** @type {View} */
  const first = await request("GET", `games/${id}`, { signal });
  if (first.end_reason && first.deal && !first.you) {
    location.replace(`#/replay/${id}`);
    return () => {};
  }

  /** @type {ScoredDeal[]} */
  let deals = [];
  let [charted, busy, answered] = [0, false, 0];
  const refocus = playByKeys(root, signal);
  const run = oneAtATime((now) => {
    busy = now;
    draw();
  });
  const pacer = new Pacer(first, (event) => {
    if (signal.aborted) return;
    const sentence = event && describe(pacer.scene, event);
    if (sentence) comment(sentence);
    draw();
  });
  /** @param {Entry | View} item */
  const add = (item) => pacer.add(item);
  const reconnect = follow(first, { entry: add, view: add, refused: showRefusal }, signal);

  /** @param {Action} action */
  const move = (action) =>
    run(async () => {
      const view = await act(pacer.scene, action);
      answered = view.version;
      // The stream brings the move, in its place among the others. If it does not, it is stuck.
      sleep(ECHO_MS, signal).then(() => {
        if (pacer.latest.version >= view.version) return;
        add(view);
        reconnect();
      });
    });

  /** @param {number} deal */
  async function chartThrough(deal) {
    charted = deal;
    const { rows } = await request("GET", `games/${id}/scoresheet`, { signal });
    if (rows.length > deals.length) deals = rows;
    draw();
  }

  function concede() {
    const confirm = () => {
      closeDialog();
      move({ type: "concede" });
    };
    const buttons = [
      button("", t("play_on"), closeDialog),
      button(".danger", t("concede"), confirm),
    ];
    openDialog(t("concede"), h("p", {}, t("concede_sure")), h("div.buttons", {}, buttons));
  }

  /** @param {Scene} scene */
  function table(scene) {
    if (scene.status === "waiting") {
      return waitingTable(scene, run, () => dispatchEvent(new HashChangeEvent("hashchange")));
    }
    if (scene.end_reason) {
      const again = () => run(async () => location.assign(`#/game/${await rematch(scene)}`));
      return felt(scene, { centre: ending(scene, again) });
    }
    const next = button(".move.primary", t("continue"), () => pacer.skip());
    const centre = scene.result ? dealResult(scene, scene.result, next) : calls(scene, move);
    const status = h(
      "p.prompt",
      { role: "status", class: scene.legal_actions.length > 0 && "yours" },
      prompt(scene),
    );
    return felt(scene, { centre, foot: [status, hand(scene, move)] });
  }

  function draw() {
    if (signal.aborted) return;
    const moved = busy || pacer.scene.version < answered;
    const scene = moved ? { ...pacer.scene, legal_actions: [] } : pacer.scene;
    const scored = scene.last_deal?.deal ?? 0;
    if (scored > charted) chartThrough(scored).catch(showRefusal);
    document.title = scene.legal_actions.length ? `${t("your_turn")} · Manille` : "Manille";
    const side = scene.deal
      ? [
          chart(scene, deals.slice(0, scored)),
          h(
            "div.buttons",
            {},
            button(".plain", t("house_rules"), () =>
              openDialog(t("house_rules"), houseRules(scene)),
            ),
            scene.you && !scene.end_reason && button(".plain", t("concede"), concede),
          ),
        ]
      : h("section.paper", {}, h("h2", {}, t("house_rules")), houseRules(scene));
    const heading = h("h1.unseen", {}, t("table"));
    patch(
      root,
      h("div.game", {}, heading, scoreboard(scene), table(scene), h("div.margin", {}, side)),
    );
    refocus();
  }

  const ticking = setInterval(() => pacer.scene.deadline && draw(), TICK_MS);
  signal.addEventListener("abort", () => {
    clearInterval(ticking);
    document.title = "Manille";
  });
  return draw;
}

/** @param {Scene} scene @param {() => void} again */
function ending(scene, again) {
  const name = scene.conceded_by && nameOf(scene, scene.conceded_by);
  const played = scene.deal > 0;
  return h(
    "div.ending.paper.over",
    { role: "alert" },
    h("h2", {}, outcome(scene)),
    played &&
      h(
        "p.final",
        {},
        teamsOf(scene)
          .map((team) => scene.score[team])
          .join(" – "),
      ),
    h("p.aside", {}, word("ended", scene.end_reason, { name })),
    h(
      "div.buttons",
      {},
      played && scene.you && button(".primary", t("rematch"), again),
      played && h("a.button", { href: `#/replay/${scene.id}` }, t("replay")),
    ),
    h("a", { href: "#/" }, t("home")),
  );
}
