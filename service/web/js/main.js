// The page's frame: the bar, and the screen that the address names.

import { link } from "./api/link.js";
import { button, byId, h, patch } from "./dom.js";
import { clearFault } from "./faults.js";
import { openHelp } from "./help.js";
import { openHome } from "./home/screen.js";
import { clearNews, closeDialog, explain, showLink } from "./notices.js";
import { PAGES } from "./pages.js";
import { suitIcon } from "./table/suits.js";
import { LANGUAGES, language, setLanguage, t } from "./words/index.js";

let leaving = new AbortController();
let redraw = () => {};

function drawBar() {
  document.documentElement.lang = language();
  /** @param {{target: HTMLSelectElement}} event */
  const onchange = ({ target }) => {
    setLanguage(target.value);
    drawBar();
    redraw();
  };
  const options = Object.entries(LANGUAGES).map(([code, words]) =>
    h("option", { value: code, lang: code, selected: code === language() }, words.language_name),
  );
  patch(
    byId("bar"),
    h("a.brand", { href: "#/" }, suitIcon("H"), "Manille"),
    button(".plain", t("help"), openHelp),
    h("select.plain", { "aria-label": t("language"), onchange }, options),
  );
}

async function route() {
  leaving.abort();
  leaving = new AbortController();
  const [{ signal }, root] = [leaving, byId("screen")];
  // Only what is safe in a request's path. Whatever a chat program stuck on the end is dropped.
  const [kind = "", id = "", ...rest] = location.hash.match(/^#\/([\w/-]*)/)?.[1]?.split("/") ?? [];
  const open = (Object.hasOwn(PAGES, kind) && PAGES[kind]) || openHome;
  redraw = () => {};
  closeDialog();
  clearFault();
  clearNews();
  patch(root);
  scrollTo(0, 0);
  try {
    const draw = await open(root, signal, id, ...rest);
    if (signal.aborted) return;
    redraw = draw;
  } catch (error) {
    if (signal.aborted) return;
    redraw = () => {
      const home = h("a.button.primary", { href: "#/" }, t("home"));
      const again = button("", t("try_again"), route);
      const reason = h("p", {}, explain(error));
      patch(
        root,
        h("section.paper.dead-end", {}, h("h1", {}, t("cannot_open")), reason, again, home),
      );
    };
  }
  redraw();
}

link.onchange = showLink;
addEventListener("hashchange", () => {
  byId("screen").focus();
  route();
});
drawBar();
route();
