// Making up an amount from chips, by tap or by key, or by typing it.

import { button, el, form, part } from "../dom.js";
import { notify } from "../notices.js";
import { actionLabel, chips, count, tinyChips } from "../words/plain.js";
import { stepWords } from "../words/prompts.js";
import { chipClass, setDraft, VALUES } from "./chips.js";
import { slideChips } from "./motion.js";

const MOST_CHIPS = 5;

/** @typedef {{ min: number, max: number, step: number }} Bounds */

/**
 * @param {string} type The action.
 * @param {Bounds} bounds
 * @param {Options} options The table's stakes decide which chips there are.
 * @param {number} wanted What is suggested, once brought within the bounds. A chip starts afresh.
 * @param {(amount: number) => unknown} submit
 */
export function amountForm(type, bounds, options, wanted, submit) {
  const { min, max, step } = bounds;
  const range = max > 1e9 ? `${chips(min)} or more` : `${chips(min)} to ${chips(max)}`;
  const input = el("input", {
    type: "number",
    inputmode: "numeric",
    ...bounds,
    value: nearest(wanted, bounds),
    oninput: () => changed(),
  });
  let suggested = true;
  const show = () =>
    type === "stake" && setDraft(Math.min(Math.max(input.valueAsNumber || 0, 0), max));
  const changed = () => {
    suggested = false;
    show();
  };
  /** @param {number} amount */
  const set = (amount) => {
    input.valueAsNumber = Math.min(amount, nearest(max, bounds));
    changed();
  };
  const rack = valuesFor(bounds, options).map((value, at) => {
    const add = () => {
      set(value + (suggested ? 0 : input.valueAsNumber || 0));
      if (type === "stake") slideChips(chip, part(".spot.staking"), value, 260);
    };
    const chip = button(tinyChips(value), add, {
      class: chipClass(value),
      "aria-label": `Add ${count(value, "chip")}`,
      "aria-keyshortcuts": at + 1,
    });
    return chip;
  });
  const check = () => {
    const amount = input.valueAsNumber;
    if (amount === nearest(amount, bounds)) return submit(amount);
    const offStep = amount >= min && amount <= max && step > 1;
    notify("move", offStep ? stepWords(step) : `Choose a whole number of chips, ${range}.`);
  };
  const clear = button("", () => set(0), { class: "quiet clear", "aria-label": "Clear" });
  const field = el("label", {}, el("span", {}, `Chips, ${range}`), input);
  const asking = form(
    actionLabel(type),
    check,
    el("div", { class: "amount" }, field, clear),
    el("div", { class: "rack" }, ...rack),
  );
  // Not at once: a form that is drawn again unchanged is thrown away, and the old one kept.
  queueMicrotask(() => input.isConnected && show());
  return Object.assign(asking, { noValidate: true });
}

/**
 * @param {number} amount
 * @param {Bounds} bounds
 */
function nearest(amount, { min, max, step }) {
  const bounded = Math.min(Math.max(amount || min, min), max);
  return Math.max(bounded - (bounded % step), min);
}

/**
 * One small chip, and a spread from the table's least stake to its greatest.
 * @param {Bounds} bounds
 * @param {Options} options
 */
function valuesFor({ max, step }, { min_stake, max_stake }) {
  const whole = VALUES.filter((value) => value % step === 0);
  const small = whole.filter((value) => value < min_stake).slice(-1);
  const large = whole.filter((value) => value > min_stake && value <= max_stake);
  const room = Math.min(MOST_CHIPS - 1 - small.length, large.length);
  const spread = Array.from(
    { length: room },
    (_, at) => large[Math.floor((at * large.length) / room)],
  );
  return [...small, min_stake, ...spread].filter((value) => value <= max);
}
