// A short "how to play".

import { h } from "./dom.js";
import { openDialog } from "./notices.js";
import { card } from "./table/cards.js";
import { t } from "./words/index.js";

const POINTS = Object.entries({ TH: 5, AH: 4, KH: 3, QH: 2, JH: 1, "9H": 0, "8H": 0, "7H": 0 });
const TOPICS = /** @type {const} */ (["trump", "play", "score", "double", "house", "keys"]);

export function openHelp() {
  const ladder = POINTS.map(([name, points]) => h("li", {}, card(name), points));
  openDialog(
    t("help"),
    h("p", {}, t("help.cards")),
    h("ol.ladder", {}, ladder),
    TOPICS.map((topic) => [h("h3", {}, t(`help.${topic}.title`)), h("p", {}, t(`help.${topic}`))]),
  );
}
