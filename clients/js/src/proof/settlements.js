// Holding each result of a round to the cards: as it is given, and again when the round ends, since
// some are given while the bank's card is face down.

import { must } from "./faults.js";

/** @typedef {[outcome: string, owed: number]} Result */

export class Settlements {
  /** @type {(() => void)[]} */
  #checks = [];

  /** @param {LogEvent} event */
  follow({ type }) {
    if (type === "round_ended") for (const check of this.#checks) check();
    if (type === "round_ended" || type === "round_voided") this.#checks = [];
  }

  /**
   * @param {number} seq Of the event that settles a bet.
   * @param {() => string | false} objection What is wrong with it, by the cards known by then.
   */
  add(seq, objection) {
    const check = () => {
      const wrong = objection();
      must(!wrong, `${wrong}`, "chips", seq);
    };
    check();
    this.#checks.push(check);
  }

  /**
   * @param {number} seq
   * @param {Schemas["HandSettledData"]} logged
   * @param {import("./hands.js").Hand[]} hands The player's and the bank's.
   * @param {() => Result | undefined} due Nothing while the cards have yet to decide it.
   */
  addHand(seq, logged, hands, due) {
    this.add(seq, () => {
      const [outcome, owed] = due() ?? [];
      if (!outcome) return "the hand is settled before the cards have decided it.";
      if (outcome === logged.outcome && owed === logged.owed) return false;
      const [own, bank] = hands.map(({ cards }) => cards.map((it) => it.card ?? "??").join(" "));
      return `${own} against the bank's ${bank} is ${outcome} and is owed ${owed}, but the log has ${logged.outcome} and ${logged.owed}.`;
    });
  }
}
