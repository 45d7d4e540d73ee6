// The score: at a glance, for one deal, and as the US and THEM chart.

import { h } from "../dom.js";
import { t, word } from "../words/index.js";
import { cardName, reasons, teamName } from "../words/say.js";
import { teamOf, teamsOf } from "./seats.js";
import { trumpIcon } from "./suits.js";

/** @param {Scene} scene */
export function scoreboard(scene) {
  const { target, deal_limit } = scene.rules;
  const sides = teamsOf(scene).map((team, place) =>
    h(
      "p.side",
      { class: place ? "theirs" : "ours" },
      h("span", {}, teamName(scene, team)),
      h("b", {}, scene.score[team]),
      h("small", {}, scene.status === "playing" && t("tricks", { n: scene.tricks_won[team] })),
    ),
  );
  const deal = t("deal", { deal: deal_limit ? `${scene.deal}/${deal_limit}` : scene.deal });
  const goal = h(
    "p.goal",
    {},
    scene.deal > 0 && h("span", {}, deal),
    h("small", {}, t("to", { target })),
  );
  return h("section.scoreboard", { "aria-label": t("score") }, sides[0], goal, sides[1]);
}

/** @param {Game} game @param {string} corner */
function head(game, corner) {
  const teams = teamsOf(game).map((team) => h("th", { scope: "col" }, teamName(game, team)));
  return h("thead", {}, h("tr", {}, corner ? h("th", { scope: "col" }, corner) : h("td"), teams));
}

/** How a deal was counted. @param {Game} game @param {ScoredDeal} deal @param {Child} [more] */
export function dealResult(game, deal, more) {
  /** @param {string} label @param {ByTeam} values @param {(n: number) => Child} show */
  const row = (label, values, show = (n) => n) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, label),
      teamsOf(game).map((team) => h("td", {}, show(values[team]))),
    );
  const rows = [
    row(t("counted"), deal.points),
    row(t("scored"), deal.awarded, (n) => (n ? h("mark", {}, `+${n}`) : "–")),
    row(t("total"), deal.score),
  ];
  const why = `${t("multiplier")} ×${deal.multiplier} (${reasons(deal.factors).join(", ")})`;
  return h(
    "div.result.paper.over",
    {},
    h("h2", {}, t("deal", { deal: deal.deal })),
    h("table", {}, head(game, ""), h("tbody", {}, rows)),
    deal.factors.length > 0 && h("p.aside", {}, why),
    turnedCard(game, deal),
    more,
  );
}

/** @param {Game} game @param {ScoredDeal} deal */
function turnedCard(game, { calls, dealer, turned_points: n }) {
  if (!calls.turned_card || !n) return null;
  const [card, team] = [cardName(calls.turned_card), teamName(game, teamOf(dealer))];
  return h("p.aside", {}, t("turned_scored", { card, team, n }));
}

/** @param {Game} game @param {ScoredDeal[]} deals */
export function chart(game, deals) {
  const rows = deals.map((deal) =>
    h(
      "tr",
      {},
      h(
        "th",
        { scope: "row" },
        h("span.number", {}, deal.deal),
        trumpIcon(deal.calls.trump),
        h("span.unseen", {}, word("trump", deal.calls.trump)),
        deal.multiplier > 1 &&
          h("small", { title: reasons(deal.factors).join(", ") }, `×${deal.multiplier}`),
      ),
      teamsOf(game).map((team) =>
        h(
          "td",
          {},
          deal.awarded[team]
            ? [h("small", {}, `+${deal.awarded[team]}`), " ", deal.score[team]]
            : "–",
        ),
      ),
    ),
  );
  return h(
    "section.chart.paper",
    { "aria-label": t("chart"), tabindex: 0 },
    h("table", {}, head(game, t("chart_deal")), h("tbody", {}, rows)),
    !rows.length && h("p.aside", {}, t("chart_empty")),
  );
}
