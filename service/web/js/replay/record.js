// The record: downloading it, verifying it, and saying what that does and does not show.

import { request, requestText } from "../api/request.js";
import { button, h } from "../dom.js";
import { oneAtATime } from "../notices.js";
import { decode, LARGEST_RECORD } from "../proof/form.js";
import { verify } from "../proof/verify.js";
import { save, saveSheet } from "../save.js";
import { language } from "../words/index.js";
import { nameOf } from "../words/say.js";
import { t } from "./words.js";

/** @typedef {import("../proof/verify.js").Report} Report */

/** Gives the function that draws the panel. @param {View} view @param {string} record @param {() => void} changed */
export function recordPanel(view, record, changed) {
  /** @type {{report: Report, file: string | undefined, keys: string[]} | undefined} */
  let checked;
  const run = oneAtATime(changed);

  /** @param {File} [file] or else the record that is being replayed */
  const check = (file) =>
    run(async () => {
      checked = undefined;
      const fits = file && file.size <= LARGEST_RECORD;
      const text = fits ? decode(new Uint8Array(await file.arrayBuffer())) : file ? "" : record;
      const report = await verify(text);
      /** @type {{keys: {public_key: string}[]}} */
      const { keys } = await request("GET", "signing-keys");
      checked = { report, file: file?.name, keys: keys.map((key) => key.public_key) };
    });

  /** @param {{target: HTMLInputElement}} event */
  async function onchange({ target }) {
    const [file] = target.files ?? [];
    if (file) await check(file);
    target.value = "";
  }

  // A plain link would not carry the token that a private game needs.
  const downloadNotation = () =>
    run(async () => {
      const text = await requestText("GET", `games/${view.id}/notation?language=${language()}`);
      save(text, `manille-${view.id}.txt`);
    });

  const downloadSheet = () =>
    run(() => saveSheet(`games/${view.id}/scoresheet.csv`, `manille-${view.id}.csv`));

  return () =>
    h(
      "section.record.paper",
      {},
      h("h2", {}, t("proof")),
      h("p.aside", {}, t(crypto.subtle ? "proof_about" : "proof_insecure")),
      h(
        "div.buttons",
        {},
        button(".primary", t("verify"), () => check(), { disabled: !crypto.subtle }),
        crypto.subtle &&
          h("label.button", {}, t("verify_file"), h("input.unseen", { type: "file", onchange })),
      ),
      h(
        "div.report",
        { role: "status" },
        checked && findings(view, checked.report, checked.keys, checked.file),
      ),
      h(
        "div.buttons",
        {},
        button(".small", t("download"), () => save(record, `manille-${view.id}.json`)),
        button(".small", t("download_notation"), downloadNotation),
        button(".small", t("download_sheet"), downloadSheet),
      ),
    );
}

/** @param {View} view @param {Report} report @param {string[]} keys @param {string} [file] */
function findings(view, report, keys, file) {
  const source = file && h("p.aside", {}, h("bdi", {}, file));
  /** @param {string} headline @param {string} reason */
  const failed = (headline, reason) => [
    h("p.verdict.bad", {}, headline),
    source,
    h("p", {}, reason),
  ];
  if (report.verdict === "unreadable") return failed(t("unreadable"), t("unreadable_why"));
  if (report.verdict === "newer")
    return [h("p.verdict", {}, t("newer")), source, h("p", {}, t("newer_why"))];
  if (report.verdict === "unsound") {
    return failed(
      t("unsound"),
      t("at_version", { version: report.version, flaw: t(`flaw.${report.flaw}`) }),
    );
  }
  const { entries, shuffled, prepared, lastCut, signer } = report;
  const thisGame = report.hash === view.hash;
  // Hashes are easy to make again, and so is a signature with a key of one's own.
  if (!thisGame && (!file || report.game === view.id))
    return failed(t("unsound"), t("other_history"));
  const ours = signer !== null && keys.includes(signer);
  const name = lastCut && (thisGame ? nameOf(view, lastCut) : t(`seat.${lastCut}`));
  const held = [
    t("held.chain", { n: entries }),
    t("held.seals"),
    shuffled > 0 && t("held.shuffles", { n: shuffled }),
    ours && t("held.signature"),
    thisGame && t("held.this_game"),
  ];
  const open = [
    !thisGame && t("open.other_game"),
    !ours && t(signer ? "open.signer" : "open.signature"),
    t("open.rules"),
    prepared > 0 && t("open.prepared", { n: prepared }),
    shuffled > 0 && (name ? t("open.last_cut", { name }) : t("open.no_cut")),
    t("open.operator"),
  ];
  /** @param {(string | false)[]} lines */
  const items = (lines) => lines.map((line) => line && h("li", {}, line));
  return [
    thisGame || ours ? h("p.verdict.good", {}, t("sound")) : h("p.verdict", {}, t("unvouched")),
    source,
    h("h3", {}, t("checked")),
    h("ul.held-up", {}, items(held)),
    h("h3", {}, t("not_checked")),
    h("ul.left-open", {}, items(open)),
  ];
}
