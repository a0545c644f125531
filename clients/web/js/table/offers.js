// The control for one of the actions that a view offers.

import { button, el, form } from "../dom.js";
import { notify } from "../notices.js";
import { load, save } from "../storage.js";
import { seatName } from "../words/names.js";
import { actionLabel, chips } from "../words/plain.js";
import { stepWords } from "../words/prompts.js";

const LAST_STAKE = "vingtun-stake:";

/** @typedef {(details?: Partial<Choice>) => unknown} Send */

/**
 * @param {View} view
 * @param {Offer} offer
 * @param {Send} send
 */
export function offerControl(view, { type, min, max, step, bids }, send) {
  if (bids) return bidChooser(view, bids, send);
  if (!min || !max) return button(actionLabel(type), () => send(), { "data-action": type });
  if (type === "cut") return cutter(min, max, send);
  const bounds = { min, max, step: step ?? 1 };
  if (type !== "stake") return amountForm(type, bounds, min, (amount) => send({ amount }));
  const stored = LAST_STAKE + view.game;
  return amountForm(type, bounds, load(stored) ?? min, (amount) => {
    save(stored, amount);
    send({ amount });
  });
}

/**
 * @param {string} type
 * @param {{ min: number, max: number, step: number }} bounds
 * @param {number} wanted It is brought within the bounds.
 * @param {(amount: number) => unknown} submit
 */
export function amountForm(type, { min, max, step }, wanted, submit) {
  /** @param {number} amount */
  const nearest = (amount) => {
    const bounded = Math.min(Math.max(amount || min, min), max);
    return Math.max(bounded - (bounded % step), min);
  };
  const range = max > 1e9 ? `${chips(min)} or more` : `${chips(min)} to ${chips(max)}`;
  const input = el("input", {
    type: "number",
    inputmode: "numeric",
    min,
    max,
    step,
    value: nearest(wanted),
  });
  /** @type {(sign: string, label: string, by: number) => HTMLElement} */
  const nudge = (sign, label, by) => {
    const press = () => Object.assign(input, { value: nearest(input.valueAsNumber + by) });
    // A keyboard has the field's own arrows.
    return button(sign, press, { class: "second nudge", "aria-label": label, tabindex: -1 });
  };
  const check = () => {
    const amount = input.valueAsNumber;
    if (amount === nearest(amount)) return submit(amount);
    const offStep = amount >= min && amount <= max && step > 1;
    notify("move", offStep ? stepWords(step) : `Choose a whole number of chips, ${range}.`);
  };
  const stride = Math.max(min, step, 5 - (5 % step));
  const field = el("label", { class: "amount" }, `Chips, ${range}`, input);
  const asking = form(
    actionLabel(type),
    check,
    nudge("−", "Less", -stride),
    field,
    nudge("+", "More", stride),
  );
  return Object.assign(asking, { noValidate: true });
}

/**
 * @param {number} min
 * @param {number} max
 * @param {Send} send
 */
function cutter(min, max, send) {
  const input = el("input", { type: "range", min, max, value: Math.ceil(max / 2) });
  const cut = () => send({ position: input.valueAsNumber });
  return form("Cut", cut, el("label", {}, "Where to cut", input));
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
    el("option", { value: seat }, `${chips(amount)} from ${seatName(view, seat)}`),
  );
  const choice = el("select", {}, ...options);
  const sell = () => send({ seat: Number(choice.value) });
  return form("Sell", sell, el("label", {}, "Bids, the best first", choice));
}
