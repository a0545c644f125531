// Following every chip. Each movement is one that the log itself made due, and all that is due is
// moved. What a hand is owed is for each game's own check.

import { must } from "./faults.js";
import { canonical } from "./hashes.js";

/** @typedef {Schemas["ChipsMovedData"]} Payment */

export class Chips {
  /** @type {Map<string, number>} */
  #balances = new Map();
  /** @type {Map<string, number>} */
  #cashedOut = new Map();
  /** @type {Map<number, number>} */
  #bids = new Map();
  /** @type {Payment[]} */
  #due = [];
  /** @type {Payment[]} */
  #paidInRound = [];
  #banker = 0;

  /**
   * @param {Options} options
   * @param {import("./seats.js").Seats} seats
   * @param {boolean} whole Otherwise no balance is known.
   */
  constructor(options, seats, whole) {
    this.whole = whole;
    this.options = options;
    this.seats = seats;
  }

  /** @param {LogEvent} event */
  follow({ type, data, cause }) {
    // The limit of chips can order a close between two reversals of a voided round.
    const mayInterrupt = !cause && (type === "chips_moved" || type === "close_ordered");
    must(!this.#due.length || mayInterrupt, "a payment should have come first.");
    if (cause) this.#buyIn(cause.action);
    switch (type) {
      case "round_opened":
        [this.#banker, this.#paidInRound] = [data.seat, []];
        return;
      case "chips_moved":
        return this.#move(data);
      case "hand_settled":
        return this.#settle(data);
      case "insurance_settled":
        return this.#expect("house", this.#account(data.seat), data.paid, "insurance");
      case "bid_placed":
        this.#bids.set(data.seat, data.amount);
        return;
      case "bid_withdrawn":
        return must(this.#bids.delete(data.seat), "the seat has no bid.");
      case "sale_opened":
        return this.#bids.clear();
      case "bid_accepted":
        must(this.#bids.get(data.buyer) === data.amount, "that is not what was bid.");
        return this.#expect(
          this.#account(data.buyer),
          this.#account(data.seat),
          data.amount,
          "bank_sale",
        );
      case "round_voided":
        for (const { from, to, amount } of this.#paidInRound.toReversed())
          this.#expect(to, from, amount, "void");
        return;
      case "seat_left":
        return this.whole && this.#leave(data);
    }
  }

  /**
   * @param {number} seat
   * @returns {number | undefined} The most that it can pay, if that is known.
   */
  cover(seat) {
    if (this.#knowsCover()) return this.#covered(this.#account(seat), Infinity);
  }

  /** @param {Cause["action"]} action */
  #buyIn(action) {
    if (action.type !== "buy_in" && action.type !== "take_seat") return;
    const amount = action.type === "buy_in" ? action.amount : action.buy_in;
    const to = `player:${action.player_id}`;
    this.#expect("cashier", to, amount ?? this.options.starting_chips, "buy_in", action.reference);
  }

  /** @param {Payment} payment */
  #move(payment) {
    const { from, to, amount, reason } = payment;
    const held = this.whole ? this.#balance(from) : amount;
    if (reason === "cash_out" && !this.#due.length && held > 0 && from.startsWith("player:")) {
      this.#expect(from, "cashier", held, reason);
      this.#cashedOut.set(from, amount);
    }
    must(canonical(payment) === canonical(this.#due.shift()), "that payment is not the one due.");
    must(this.#covered(from, amount) === amount, "it passes the table's credit limit.");
    this.#balances.set(from, this.#balance(from) - amount).set(to, this.#balance(to) + amount);
    if (reason === "hand" || reason === "insurance") this.#paidInRound.push(payment);
  }

  /** @param {Schemas["HandSettledData"]} data */
  #settle({ seat, owed, paid }) {
    const [player, bank] = [this.#account(seat), this.#account(this.#banker)];
    const covered = owed > 0 ? this.#covered(bank, owed) : -this.#covered(player, -owed);
    const [least, most] = [Math.min(0, owed), Math.max(0, owed)];
    const right = this.#knowsCover() ? paid === covered : paid >= least && paid <= most;
    must(right, "what is paid is not what is owed, as far as the payer can cover it.");
    this.#expect(bank, player, paid, "hand");
  }

  /** @param {Schemas["SeatLeftData"]} data */
  #leave({ player_id, cashed_out, owes }) {
    const account = `player:${player_id}`;
    const agrees = cashed_out === (this.#cashedOut.get(account) ?? 0);
    must(agrees && owes === -this.#balance(account), "that is not the seat's closing balance.");
    this.#cashedOut.delete(account);
  }

  /**
   * @param {string} from
   * @param {string} to
   * @param {number} amount Negative to go the other way.
   * @param {Payment["reason"]} reason
   * @param {string | null} reference
   */
  #expect(from, to, amount, reason, reference = null) {
    if (amount < 0) this.#expect(to, from, -amount, reason);
    if (amount > 0) this.#due.push({ from, to, amount, reason, reference });
  }

  /**
   * @param {string} account
   * @param {number} amount
   */
  #covered(account, amount) {
    const credit = this.whole && account.startsWith("player:") ? this.options.credit_limit : null;
    return credit === null ? amount : Math.min(amount, this.#balance(account) + credit);
  }

  #knowsCover() {
    return this.whole || this.options.credit_limit === null;
  }

  /** @param {string} account */
  #balance(account) {
    return this.#balances.get(account) ?? 0;
  }

  /** @param {number} seat */
  #account(seat) {
    return seat ? `player:${this.seats.taken.get(seat)?.player_id}` : "house";
  }
}
