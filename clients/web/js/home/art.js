// The home page's pictures, made of the table's own cards and chips.

import { el } from "../dom.js";
import { fan } from "../table/cards.js";
import { pile } from "../table/chips.js";

/** @type {Record<string, (string | null)[]>} */
const HANDS = { permanent_bank: [null, "AH"], rotating_bank: ["7C", "7D", "7S"] };
// Sums that make tall piles of many colours.
const PILES = [388, 1887, 170];

export function heroArt() {
  const piles = PILES.map((amount) => el("span", { class: "heap" }, pile(amount)));
  return el("div", { class: "art", "aria-hidden": "true" }, fan(["KH", "AS"]), ...piles);
}

/** @param {string} game */
export function gameArt(game) {
  return el("div", { class: "art", "aria-hidden": "true" }, fan(HANDS[game] ?? [null]));
}
