// Following the hands on the table: their cards, their stakes, and the results that they are given.

import { must } from "./faults.js";

/**
 * @typedef {object} Hand
 * @property {{ shuffle: number, position: number, card: string | null, hash: string }[]} cards With the hash of
 *   the event that dealt each.
 * @property {number} [stake]
 * @property {Schemas["HandSettledData"]["outcome"]} [outcome]
 * @property {number} [net]
 */

/** @param {Hand} hand A card that is face down is null. */
export function facesOf({ cards }) {
  return cards.map(({ card }) => card);
}

export class Hands {
  /** @type {Map<number, Hand[]>} By seat. The dealer is seat 0. */
  seats = new Map();
  /** @type {Map<number, { stake: number, net?: number }>} */
  insurances = new Map();
  /** @type {"open" | "voided" | "over"} */
  #round = "over";

  /** @param {LogEvent} event */
  follow(event) {
    const { type, data } = event;
    if ("round" in data) must(data.round === event.round, "its round is wrong.");
    switch (type) {
      case "round_opened":
        must(this.#round === "over", "the last round has not ended.");
        this.seats = new Map([data.seat, ...data.seats].map((seat) => [seat, [{ cards: [] }]]));
        [this.insurances, this.#round] = [new Map(), "open"];
        return;
      case "round_voided":
        return this.#void();
      case "round_ended":
        return this.#end();
      case "seat_passed":
        if (data.kind === "stake") this.seats.delete(data.seat);
        return;
      case "share_withheld":
      case "seat_left":
        this.seats.delete(data.seat);
        this.insurances.delete(data.seat);
        return;
      case "card_dealt":
        this.inPlay(data).cards.push({ ...data, hash: event.hash });
        return;
      case "card_shown":
        for (const held of this.seats.get(data.seat)?.[data.hand]?.cards ?? [])
          if (held.shuffle === data.shuffle && held.position === data.position)
            held.card = data.card;
        return;
      default:
        this.#followBets(event);
    }
  }

  /** @param {LogEvent} event */
  #followBets({ type, data }) {
    switch (type) {
      case "stake_placed":
      case "stake_redoubled":
      case "hand_doubled":
        this.inPlay(data).stake = data.amount;
        return;
      case "stakes_doubled":
        for (const each of data.stakes) this.inPlay(each).stake = each.amount;
        return;
      case "hand_hit":
      case "hand_stood":
      case "hand_surrendered":
        this.inPlay(data);
        return;
      case "hand_split": {
        const added = { cards: this.inPlay(data).cards.splice(1), stake: data.amount };
        must(this.seats.get(data.seat)?.push(added) === data.new_hand + 1, "it is misnumbered.");
        return;
      }
      case "hand_settled":
        must(this.inPlay(data).stake === data.stake, "that is not what was staked.");
        Object.assign(this.inPlay(data), { outcome: data.outcome, net: data.paid });
        return;
      case "insurance_taken":
        this.insurances.set(data.seat, { stake: data.amount });
        return;
      case "insurance_settled": {
        const taken = this.insurances.get(data.seat);
        must(taken?.stake === data.stake && taken.net === undefined, "no such insurance is open.");
        taken.net = data.paid;
      }
    }
  }

  #void() {
    must(this.#round === "open", "no round is open.");
    this.#round = "voided";
    for (const bet of this.#bets()) Object.assign(bet, { outcome: undefined, net: undefined });
  }

  #end() {
    must(this.#round !== "over", "no round is open.");
    const unsettled = this.#bets().some(({ stake, net }) => stake && net === undefined);
    must(this.#round === "voided" || !unsettled, "a stake was never settled.");
    this.#round = "over";
  }

  #bets() {
    return [...[...this.seats.values()].flat(), ...this.insurances.values()];
  }

  /** @param {{ seat: number, hand?: number | null }} place */
  inPlay({ seat, hand }) {
    const found = this.seats.get(seat)?.[hand ?? 0];
    must(
      this.#round === "open" && found && !found.outcome,
      `seat ${seat} has no such hand in play.`,
    );
    return found;
  }
}
