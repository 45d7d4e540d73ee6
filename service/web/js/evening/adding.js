// Entering guests: a pasted list, a file, or one person at the door.

import { h } from "../dom.js";
import { explain } from "../notices.js";
import { field, panel, submitting } from "./parts.js";
import { t } from "./words/index.js";

/** Gives the function that draws the forms. @param {import("./types.js").Evening} evening */
export function adding(evening) {
  /** A refusal stays, since it names a line to go and mend. @type {{refusal?: Child, news?: string}} */
  let outcome = {};

  /** The server reads the bytes, whatever their encoding. @param {Blob} list @param {() => void} done */
  const enterList = (list, done) =>
    evening.run(async () => {
      try {
        const file = new Blob([list], { type: "text/csv" });
        const { entrants, skipped_lines: lines } = await evening.send("POST", "/entrants", file);
        const skipped = lines.length ? t("skipped", { lines: lines.join(", ") }) : "";
        outcome = { news: `${t("list_entered", { n: entrants.length })} ${skipped}` };
        done();
      } catch (error) {
        outcome = { refusal: [explain(error), ". ", t("nobody_entered")] };
      }
      evening.draw();
    });

  const paste = submitting((_, form) =>
    enterList(new Blob([form.querySelector("textarea")?.value ?? ""]), () => form.reset()),
  );

  /** @param {{target: HTMLInputElement}} event */
  function upload({ target }) {
    const [file] = target.files ?? [];
    // Or choosing the same file again, once it is mended, would be no change.
    target.value = "";
    if (file) enterList(file, () => {});
  }

  const enterOne = submitting((typed, form) =>
    evening.run(async () => {
      const [name, club, partner_name] = ["name", "club", "partner_name"].map(typed);
      const reserve = Boolean(typed("reserve"));
      await evening.send("POST", "/entrants", { name, club, partner_name, reserve });
      form.reset();
      form.querySelector("input")?.focus();
    }),
  );

  const listForm = (/** @type {boolean} */ pairs) =>
    h(
      "form.stack",
      { onsubmit: paste },
      h(
        "label.field",
        {},
        t(pairs ? "paste_pairs" : "paste_names"),
        h("textarea", { rows: 6, required: true, spellcheck: "false" }),
      ),
      h(
        "div.buttons",
        {},
        h("button", {}, t("enter_list")),
        h(
          "label.button",
          {},
          t("upload"),
          h("input.unseen", { type: "file", accept: ".csv,.tsv,.txt,text/*", onchange: upload }),
        ),
      ),
      h("p.fault", { role: "alert" }, outcome.refusal),
      h("p.success", { role: "status" }, outcome.news),
    );

  const oneForm = (/** @type {boolean} */ pairs) =>
    h(
      "form.stack",
      { onsubmit: enterOne },
      field(t("name"), "name", { required: true }),
      pairs && field(t("partner"), "partner_name"),
      field(t("club_optional"), "club"),
      h("label.option", {}, t("as_reserve"), h("input", { type: "checkbox", name: "reserve" })),
      h("button", {}, t("add")),
    );

  return () => {
    const pairs = evening.state.format === "pairs";
    if (evening.state.play === "online") {
      const invite = h("a.button", { href: evening.href("invite") }, t("tab.invite"));
      return panel("by-link", t("add_people"), h("p", {}, t("online_by_link")), invite);
    }
    return [
      panel("by-list", t("add_list"), listForm(pairs)),
      panel("by-one", t("add_one"), oneForm(pairs)),
    ];
  };
}
