// Drawing a table from a view: the bank at the top, the viewer at the bottom, and the others
// between them. Only the others ever scroll, so both hands that matter stay in sight.

import { el, fill, part } from "../dom.js";
import { situation } from "../words/prompts.js";
import { isCasino } from "../words/rules.js";
import { cardElement } from "./cards.js";
import { countdown } from "./countdown.js";
import { bankOf, ownPlace, players } from "./places.js";
import { dealerElement, seatElement } from "./seats.js";

/**
 * @param {Scene} scene
 * @param {{ caption?: string, replay?: boolean }} telling
 */
export function drawFelt(scene, { caption, replay = false } = {}) {
  const [bank, own] = [bankOf(scene), ownPlace(scene)];
  const others = players(scene).filter((seat) => seat !== own);
  /** @param {Place} seat */
  const draw = (seat) => seatElement(scene, seat, replay);
  const scrolled = document.querySelector(".others")?.scrollTop ?? 0;
  const between = el("div", { class: "others" }, ...others.map(draw));
  const felt = fill(
    part("#felt"),
    el(
      "div",
      { class: "top" },
      packElement(scene),
      isCasino(scene) ? dealerElement(scene) : bank && bank !== own && draw(bank),
    ),
    between,
    captionElement(scene, caption, replay),
    el("div", { class: "own" }, own && draw(own)),
  );
  felt.classList.toggle("replaying", replay);
  felt.classList.toggle("crowded", others.length > 3);
  between.scrollTop = scrolled;
  keepInSight(between, between.querySelector(".turn"));
}

/**
 * @param {Scene} scene
 * @param {string | undefined} caption
 * @param {boolean} replay
 */
function captionElement(scene, caption, replay) {
  const remarks = (scene.remarks ?? []).map(({ round, words }) =>
    round === scene.round ? words : `Last round: ${words}`,
  );
  if (!caption && remarks.length) return el("p", { class: "caption remark" }, remarks.join(" "));
  const next = !replay && scene.next_round_at;
  return el(
    "p",
    { class: "caption" },
    caption ?? situation(scene),
    next && " Next in ",
    next && countdown(next),
  );
}

/**
 * Not `scrollIntoView`, which would move the page as well.
 * @param {HTMLElement} box
 * @param {HTMLElement | null} seat
 */
function keepInSight(box, seat) {
  if (!seat || box.querySelectorAll(".turn").length > 1) return;
  const lowest = seat.offsetTop + seat.offsetHeight - box.clientHeight;
  box.scrollTop = Math.min(Math.max(box.scrollTop, lowest), seat.offsetTop);
}

/** @param {View} view */
function packElement({ pack }) {
  const spot = () => el("span", { class: "card spot" });
  return el(
    "div",
    { class: "pack" },
    el(
      "figure",
      { class: "stock" },
      pack?.remaining ? cardElement(null) : spot(),
      el("figcaption", {}, pack ? `${pack.remaining} left` : "Pack"),
    ),
    el(
      "figure",
      { class: "burned" },
      pack?.burned ? cardElement(pack.burned) : spot(),
      el("figcaption", {}, "Burned"),
    ),
  );
}
