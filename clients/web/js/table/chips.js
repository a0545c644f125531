// Chips: their colours, piles of them, and the stake that the viewer is making up.

import { abridged, el, fill, styled } from "../dom.js";
import { briefChips } from "../words/plain.js";

/** 1, 2, 5, 10, 20 and so on, past the most that a table can hold. */
export const VALUES = Array.from(
  { length: 48 },
  (_, at) => [1, 2, 5][at % 3] * 10 ** Math.floor(at / 3),
);
const COLOURS = 10;
const TALLEST_PILE = 7;

let drafted = 0;

/** @param {number} value The class of a chip of that value, or of the nearest below it. */
export function chipClass(value) {
  return `chip colour-${VALUES.findLastIndex((each) => each <= value) % COLOURS}`;
}

/**
 * @param {number} amount
 * @param {import("../dom.js").Child} [label]
 */
export function pile(amount, label) {
  if (!amount) return null;
  /** @type {HTMLElement[]} */
  const discs = [];
  for (let left = amount; left >= 1 && discs.length < TALLEST_PILE; ) {
    // Two or three chips look more like a stake than one does.
    const most = discs.length ? left : Math.max(left / 2, 1);
    const value = VALUES.findLast((each) => each <= most) ?? 1;
    discs.push(styled(el("i", { class: chipClass(value) }), { level: discs.length }));
    left -= value;
  }
  return el("span", { class: "pile" }, ...discs, label && el("span", { class: "stake" }, label));
}

/** It lies on the banker's spot. */
export const bankMarker = () => el("span", { class: "marker" }, abridged("Banker ", "Bank"));

/** The pile that the viewer has made up and not yet staked. */
export function draft() {
  const chips = pile(drafted, briefChips(drafted));
  chips?.setAttribute("aria-hidden", "true");
  return chips;
}

/** @param {number} amount */
export function setDraft(amount) {
  drafted = amount;
  const spot = document.querySelector(".spot.staking");
  if (spot) fill(spot, draft());
}
