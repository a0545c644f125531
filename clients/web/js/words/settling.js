// The ledger's payments, as words. A number never stands next to a name, which may end in one.

import { count } from "./plain.js";
import { isCasino } from "./rules.js";

/**
 * @param {View} view
 * @param {Schemas["Payment"][]} payments
 * @param {Map<string, string>} names By player id.
 * @returns {{ heading: string, note: string, lines: string[] }}
 */
export function settlingWords(view, payments, names) {
  /** @param {string} id */
  const object = (id) => (id === "house" ? "the house" : names.get(id));
  // The house and a wallet pay as they go, so nothing is left for anyone to do.
  if (isCasino(view) || view.options.wallet)
    return {
      heading: "Won and lost",
      note: payments.length ? "The balances include all of this." : "Nobody is up or down.",
      lines: payments.map(
        ({ from, to, amount }) =>
          `${names.get(to)} has won ${count(amount, "chip")} from ${object(from)}`,
      ),
    };
  return {
    heading: "To settle up",
    note: payments.length
      ? "The balances include all of this. If the chips stand for something, this squares it."
      : "Nobody owes anything.",
    lines: payments.map(
      ({ from, to, amount }) => `${names.get(from)} pays ${count(amount, "chip")} to ${object(to)}`,
    ),
  };
}
