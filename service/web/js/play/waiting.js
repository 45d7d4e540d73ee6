// A table that waits for players: its link, and sitting down.

import { me, request } from "../api/request.js";
import { seatBots, signIn, sitAtOneOf } from "../api/tables.js";
import { button, byId, h } from "../dom.js";
import { botLevel, nameField, typedName } from "../home/fields.js";
import { comment, showRefusal } from "../notices.js";
import { felt } from "../table/felt.js";
import { freeSeats } from "../table/seats.js";
import { t } from "../words/index.js";

/** @typedef {(task: () => Promise<unknown>) => unknown} Run */

/** @param {View} view @param {Run} run @param {() => void} reopen */
export function waitingTable(view, run, reopen) {
  const host = view.creator !== null && view.creator === me()?.id;
  const free = freeSeats(view);
  const path = `games/${view.id}`;

  /** @param {Seat[]} seats */
  function join(seats) {
    const name = typedName();
    if (!name) return;
    run(async () => {
      await signIn(name);
      await sitAtOneOf(view.id, seats);
      // The open stream may be a spectator's.
      reopen();
    });
  }

  /** @param {Seat[]} seats */
  const addBots = (seats) => run(() => seatBots(view.id, seats, botLevel(), showRefusal));

  /** @param {Seat} seat */
  function beside(seat) {
    /** @param {"sit" | "add_bot" | "leave" | "remove_bot"} key @param {() => unknown} onclick */
    const offer = (key, onclick) =>
      button(key === "sit" ? ".small.primary" : ".small", t(key), onclick, {
        "aria-label": `${t(key)} (${t(`seat.${seat}`)})`,
      });
    const vacate = () => run(() => request("DELETE", `${path}/seats/${seat}`));
    if (seat === view.you) return offer("leave", vacate);
    if (view.seats[seat]) return host && view.seats[seat].bot && offer("remove_bot", vacate);
    return [
      !view.you && offer("sit", () => join([seat])),
      host && offer("add_bot", () => addBots([seat])),
    ];
  }

  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    join(free);
  }

  const cancel = () => run(() => request("POST", `${path}/cancel`));
  const foot = h(
    "div.invitation.paper",
    {},
    h("h2", {}, t(view.you ? "invite" : "join_table")),
    view.you
      ? shareLink()
      : h("form.inline", { onsubmit }, nameField(), h("button.primary", {}, t("join"))),
    host &&
      h(
        "div.buttons",
        {},
        view.you && button("", t("fill_with_bots"), () => addBots(free)),
        button(".plain", t("cancel_table"), cancel),
      ),
  );
  const centre = h("p.vacancy", { role: "status" }, t("seats_taken", { n: 4 - free.length }));
  return felt(view, { beside, foot, centre });
}

function shareLink() {
  /** @param {MouseEvent} event */
  async function copy({ target }) {
    /** @type {HTMLInputElement} */ (byId("address")).select();
    // Over plain http there is no navigator.clipboard.
    const written = navigator.clipboard?.writeText(location.href).then(
      () => true,
      () => false,
    );
    if (!((await written) || document.execCommand("copy"))) return;
    /** @type {HTMLElement} */ (target).textContent = t("copied");
    comment(t("copied"));
  }
  const props = { id: "address", readonly: true, value: location.href, "aria-label": t("link") };
  return h("div.inline", {}, h("input", props), button(".primary", t("copy"), copy));
}
