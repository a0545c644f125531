// The control for one of the actions that a view offers.

import { button, el, form, unseen } from "../dom.js";
import { load, save } from "../storage.js";
import { shortName } from "../words/names.js";
import { actionLabel, chips } from "../words/plain.js";
import { KEYS } from "./keys.js";
import { amountForm } from "./rack.js";

const LAST_STAKE = "vingtun-stake:";

/** @typedef {(details?: Partial<Choice>) => unknown} Send */

/**
 * @param {View} view
 * @param {Offer} offer
 * @param {Send} send
 */
export function offerControl(view, { type, min, max, step, bids }, send) {
  if (bids) return bidChooser(view, bids, send);
  if (!min || !max) {
    const label = actionLabel(type);
    // The label is given, or the key that the style sheet shows would be read as part of it.
    const names = { "data-action": type, "aria-label": label, "aria-keyshortcuts": KEYS[type] };
    return button(label, () => send(), names);
  }
  if (type === "cut") return cutter(min, max, send);
  const bounds = { min, max, step: step ?? 1 };
  if (type !== "stake")
    return amountForm(type, bounds, view.options, view.options.min_stake, (amount) =>
      send({ amount }),
    );
  const stored = LAST_STAKE + view.game;
  return amountForm(type, bounds, view.options, load(stored) ?? min, (amount) => {
    save(stored, amount);
    send({ amount });
  });
}

/**
 * @param {number} min
 * @param {number} max
 * @param {Send} send
 */
function cutter(min, max, send) {
  const input = el("input", { type: "range", min, max, value: Math.ceil(max / 2) });
  const cut = () => send({ position: input.valueAsNumber });
  return form("Cut", cut, el("label", { class: "cutter" }, unseen("Where to cut"), input));
}

/**
 * Nine bids would not fit on a phone as buttons.
 * @param {View} view
 * @param {Schemas["SeatAmount"][]} bids
 * @param {Send} send
 */
function bidChooser(view, bids, send) {
  const best = bids.toSorted((a, b) => b.amount - a.amount);
  const options = best.map(({ seat, amount }) =>
    el("option", { value: seat }, `${chips(amount)} from ${shortName(view, seat)}`),
  );
  const choice = el("select", {}, ...options);
  const sell = () => send({ seat: Number(choice.value) });
  return form("Sell", sell, el("label", {}, unseen("Bids, the best first"), choice));
}
