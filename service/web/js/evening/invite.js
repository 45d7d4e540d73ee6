// The link and the code by which people join, and what it takes for their phones to get here.

import { button, h } from "../dom.js";
import { menu } from "../home/fields.js";
import { shareLink } from "../share.js";
import { chooseAddress, findHall, linkTo, qrCode } from "./hall.js";
import { handover } from "./handover.js";
import { panel } from "./parts.js";
import { t } from "./words/index.js";

/** @import {Hall, Link} from "./hall.js" */

/** @type {import("./types.js").Page} */
export function invitePage(evening) {
  /** @type {Hall} */
  let hall;
  /** @type {Link} */
  let link;
  const otherDevice = handover(evening);

  async function find() {
    hall = await findHall();
    link = await linkTo(hall, evening.href());
  }

  /** @param {string} address */
  const choose = (address) =>
    evening.run(async () => {
      chooseAddress(address);
      otherDevice.hide();
      await find();
      evening.draw();
    });

  function advice() {
    const { reach, addresses, host = "" } = hall;
    if (reach === "same") return null;
    if (reach === "closed") {
      const command = h("code", {}, "make evening");
      return h("p.warning", {}, t("hall.closed"), " ", command, ". ", t("hall.nothing_lost"));
    }
    if (reach === "offline") return h("p.warning", {}, t("hall.offline"));
    const options = addresses.map((it) => /** @type {[string, string]} */ ([it, it]));
    return [
      h("p.aside.unprinted", {}, t("hall.network")),
      options.length > 1 && menu(t("hall.address"), options, host, choose),
    ];
  }

  return {
    load: async () => link ?? find(),
    draw: () =>
      h(
        "div.halves.even",
        {},
        panel(
          "poster",
          t("scan_to_join"),
          qrCode(link, t("qr_join")),
          hall.reach === "network" && h("p", {}, t("same_wifi")),
          h("p.printed", {}, link.url),
          shareLink(link.url, t("evening_link")),
          advice(),
          link.code &&
            h(
              "div.tools",
              {},
              button(".small", t("print"), () => print()),
            ),
        ),
        evening.state.you_organise && otherDevice.draw(hall),
      ),
  };
}
