// The page for a visitor whose link leads nowhere: what happened, and every way on from here.

import { button, el, fill, part, refill, showScreen } from "../dom.js";
import { timeOf } from "../panels/times.js";
import { Session } from "../session.js";
import { LINK_TROUBLES } from "../words/troubles.js";
import { Guest } from "./guest.js";

const MOST_LISTED = 8;

/** @param {import("../words/troubles.js").LinkTrouble} trouble */
export function drawSignpost(trouble) {
  const { heading, help } = LINK_TROUBLES[trouble];
  if (trouble === "no_storage" || trouble === "broken") {
    const again = button("Try again", () => location.reload());
    return showSign(heading, el("p", {}, help), again);
  }
  const key = Guest.lastKey();
  const home = key && new Guest(key).link();
  const tables = el("section");
  drawKnownTables(tables);
  showSign(
    heading,
    el("p", {}, help),
    home && home !== location.href && el("a", { class: "button", href: home }, "Find a game"),
    tables,
    trouble === "nowhere" &&
      el(
        "p",
        { class: "help" },
        "If this is your server, vingtun up prints a link to play. For a frontend of your own, see the ",
        el("a", { href: "docs" }, "API reference"),
        ".",
      ),
  );
}

/**
 * @param {string} heading
 * @param {import("../dom.js").Child[]} children
 */
export function showSign(heading, ...children) {
  fill(part("#signpost"), el("h2", {}, heading), ...children).classList.remove("opening");
  showScreen("signpost");
}

/** @param {HTMLElement} section For the tables that this browser can open again, latest first. */
export function drawKnownTables(section) {
  const known = Session.all()
    .map((session) => ({ session, ...session.kept }))
    .filter(({ title, tokens }) => title && Object.keys(tokens).length)
    .sort((a, b) => b.seenAt - a.seenAt)
    .slice(0, MOST_LISTED);
  const items = known.map(({ session, title, tokens, seenAt }) => {
    const open = () => {
      session.hold(session.kept.tokens);
      if (location.href === session.address()) location.reload();
    };
    return el(
      "li",
      {},
      el("a", { href: session.address(), onclick: open }, el("bdi", {}, title)),
      el("span", {}, ` ${tokens.seat ? "played" : "watched"} ${timeOf(new Date(seenAt))}`),
    );
  });
  refill(
    section,
    ...(items.length
      ? [el("h3", {}, "Your recent tables"), el("ul", { class: "known" }, ...items)]
      : []),
  );
}
