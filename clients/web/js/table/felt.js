// Drawing a table from a view alone: the seats round the rim, and what is going on in the middle.

import { el, fill, part, styled, svg } from "../dom.js";
import { situation } from "../words/prompts.js";
import { feltWords, isCasino, roundIsComing } from "../words/rules.js";
import { fan } from "./cards.js";
import { countdown } from "./countdown.js";
import { clockwise } from "./places.js";
import { ring } from "./ring.js";
import { dealerElement, seatElement } from "./seats.js";

/** @typedef {{ caption?: string, moment?: string, replay?: boolean }} Telling */

/**
 * @param {Scene} scene
 * @param {Telling} telling A `moment` is a word or two, in large letters.
 */
export function drawFelt(scene, telling = {}) {
  const [felt, casino, replay] = [part("#felt"), isCasino(scene), Boolean(telling.replay)];
  const [near, ...others] = clockwise(scene);
  const berths = ring(others.length, casino);
  const pack = packElement(scene);
  const middle = el(
    "div",
    { class: "middle" },
    casino ? lettering(scene) : pack,
    newsElement(scene, telling),
  );
  const parts = [
    casino && styled(el("div", { class: "shoe" }, pack), berths.shoe),
    casino && styled(dealerElement(scene), berths.dealer),
    ...others.map((seat, at) =>
      styled(
        seatElement(scene, seat, berths.isFar(at) ? "far" : "side", replay),
        berths.others[at],
      ),
    ),
    styled(middle, berths.middle),
    near && styled(seatElement(scene, near, "own", replay), berths.near),
  ].flatMap((each) => each || []);
  if (!felt.querySelector(".ring"))
    fill(
      felt,
      el("div", { class: "cloth" }),
      el("div", { class: "ring" }),
      el("div", { class: "air", "aria-hidden": "true" }),
    );
  renew(part("#felt .ring"), parts);
  felt.classList.toggle("replaying", replay);
  felt.classList.toggle("casino", casino);
}

/**
 * Replace only what has changed, so that whatever is moving in the rest goes on.
 * @param {HTMLElement} box
 * @param {HTMLElement[]} parts
 */
function renew(box, parts) {
  if (box.children.length !== parts.length) fill(box, ...parts);
  else
    for (const [at, old] of [...box.children].entries())
      if (!old.isEqualNode(parts[at])) old.replaceWith(parts[at]);
}

/**
 * @param {Scene} scene
 * @param {Telling} telling
 */
function newsElement(scene, { caption, moment, replay }) {
  const remarks = (scene.remarks ?? []).map(({ round, words }) =>
    round === scene.round ? words : `Last round: ${words}`,
  );
  const next = !replay && roundIsComing(scene) && scene.next_round_at;
  const words = caption ?? scene.bankNews ?? ((next || !remarks.length) && situation(scene));
  return el(
    "div",
    { class: "news" },
    moment && el("p", { class: "moment" }, moment),
    words && el("p", { class: "caption" }, words, next && " Next in ", next && countdown(next)),
    remarks.length > 0 && el("p", { class: "remark" }, remarks.join(" ")),
  );
}

/** @param {View} view What a casino prints on its cloth. */
function lettering(view) {
  const lines = feltWords(view).flatMap((words, line) => [
    svg("path", {
      id: `arc-${line}`,
      d: `M0 ${line * 25 - 8}Q240 ${line * 25 + 62} 480 ${line * 25 - 8}`,
    }),
    svg("text", {}, svg("textPath", { href: `#arc-${line}`, startOffset: "50%" }, words)),
  ]);
  return svg("svg", { class: "lettering", viewBox: "0 0 480 60", "aria-hidden": "true" }, ...lines);
}

/** @param {Scene} scene */
function packElement({ pack, cut }) {
  return el(
    "div",
    { class: "pack" },
    el(
      "figure",
      { class: "stock" },
      fan(pack?.remaining ? [null] : []),
      el("figcaption", {}, pack ? `${pack.remaining} left` : "Pack"),
    ),
    el(
      "figure",
      { class: "burned" },
      fan(pack?.burned ? [pack.burned] : []),
      el("figcaption", {}, "Burned"),
    ),
    cut && cut.shuffle === pack?.shuffle && el("p", { class: "cut" }, `Cut at ${cut.position}`),
  );
}
