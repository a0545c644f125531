// The private game's rules of play, from docs/rules.md: who gets each card, how stakes grow, how the
// banker draws, and what each hand is owed. It sees the hands as they are before each event.

import { countOf, isNatural } from "./cards.js";
import { must } from "./faults.js";
import { facesOf } from "./hands.js";
import { Settlements } from "./settlements.js";

/** @typedef {import("./hands.js").Hand} Hand */

class Round {
  /** @type {number | undefined} The seat that has hit, and has yet to get its card. */
  drawing;
  /** @type {Set<number>} */
  stood = new Set();
  /** @type {Set<number> | undefined} Once the banker has doubled, the seats that may redouble. */
  mayRedouble;

  /**
   * @param {number} banker
   * @param {number[]} seats
   */
  constructor(banker, seats) {
    const sorted = seats.toSorted((a, b) => a - b);
    this.banker = banker;
    /** From the banker's left. */
    this.players = [...sorted.filter((it) => it > banker), ...sorted.filter((it) => it < banker)];
    /** The seats of the rest of the deal. */
    this.deal = [banker, ...this.players, banker, ...this.players];
  }

  /** Whether the first cards are out, and no second one. */
  get betting() {
    return this.deal.length === this.players.length + 1;
  }
}

export class PrivateGame {
  #settlements = new Settlements();
  #round = new Round(0, []);

  /** @param {import("./audit.js").Counts} counts */
  constructor({ options, hands, seats, chips }) {
    this.options = options;
    this.hands = hands;
    this.seats = seats;
    this.chips = chips;
  }

  /** @param {LogEvent} event */
  follow(event) {
    const { type, data, seq } = event;
    this.#settlements.follow(event);
    switch (type) {
      case "round_opened":
        must(data.seats.includes(data.seat), "the banker is not in the round.");
        this.#round = new Round(data.seat, data.seats);
        return;
      case "stake_placed":
        return this.#stake(data);
      case "stakes_doubled":
        return this.#double(data);
      case "stake_redoubled":
        must(
          this.#round.betting && this.#round.mayRedouble?.delete(data.seat),
          "it is out of turn.",
        );
        return must(data.amount === 2 * this.#stakeOf(data.seat), "that is not twice the stake.");
      case "card_dealt":
        return this.#dealt(data);
      case "hand_hit":
      case "hand_stood":
        return this.#move(type === "hand_hit", data);
      case "hand_settled":
        return this.#settle(data, seq);
      case "seat_passed":
        return must(data.kind !== "stake", "every player stakes in this game.");
      case "hand_doubled":
      case "hand_split":
      case "hand_surrendered":
      case "insurance_taken":
        must(false, "the private game has no such event.");
    }
  }

  /** @param {number} seat */
  #stakeOf(seat) {
    return this.hands.inPlay({ seat }).stake ?? 0;
  }

  /** @param {Schemas["StakePlacedData"]} data */
  #stake({ seat, amount, by_default }) {
    const [{ betting, players }, { min_stake, max_stake }] = [this.#round, this.options];
    must(betting && players.includes(seat) && !this.#stakeOf(seat), "the seat may not stake now.");
    const most = by_default ? min_stake : Math.min(max_stake, this.#ceiling(seat) ?? Infinity);
    must(amount >= min_stake && amount <= most, "the stake is outside the limits.");
  }

  /** @param {Schemas["StakesDoubledData"]} data */
  #double({ seat, stakes }) {
    const { banker, betting, players, mayRedouble } = this.#round;
    must(seat === banker && betting && !mayRedouble, "it is out of turn.");
    must(`${stakes.map((it) => it.seat)}` === `${players}`, "it does not double every stake.");
    for (const { seat, amount } of stakes) {
      const before = this.#stakeOf(seat);
      const ceiling = this.#ceiling(seat) ?? Math.max(before, amount);
      const due = Math.min(2 * before, ceiling);
      must(amount === due, `doubling a stake of ${before} cannot make it ${amount}.`);
    }
    this.#round.mayRedouble = new Set(players);
  }

  /** @param {number} seat The most that it may have at stake, unless that takes unknown balances. */
  #ceiling(seat) {
    const { banker, players } = this.#round;
    const [own, bank] = [this.chips.cover(seat), this.chips.cover(banker)];
    if (own === undefined || bank === undefined) return;
    return Math.min(own, Math.max(Math.floor(bank / players.length), this.options.min_stake));
  }

  /** @param {Schemas["CardDealtData"]} data */
  #dealt(data) {
    const [round, { cards }] = [this.#round, this.hands.inPlay(data)];
    must(!data.card === !cards.length, "a hand's first card is face down, and no other.");
    if (round.betting)
      must(
        round.players.every((seat) => this.#stakeOf(seat)),
        "the stakes are not all in.",
      );
    must(data.seat === (round.deal.shift() ?? round.drawing), "the hand should take no card here.");
    round.drawing = undefined;
  }

  /**
   * @param {boolean} hits Otherwise it stands.
   * @param {{ seat: number, by_default?: boolean }} data
   */
  #move(hits, { seat, by_default }) {
    const { banker, players, stood, deal, drawing } = this.#round;
    const playing = [...players, banker].filter(
      (it) => !stood.has(it) && !this.hands.seats.get(it)?.[0].outcome,
    );
    const ready = !deal.length && !drawing && this.seats.answered;
    must(ready && seat === playing[0], "it is not that hand's turn to move.");
    const total = seat === banker ? totalOf(this.hands.inPlay({ seat })) : undefined;
    if (seat === banker) must(total && total < 21, "the banker may not move on these cards.");
    if (by_default) must(hits === (total ?? 17) < 17, "that is not the move made by default.");
    if (hits) this.#round.drawing = seat;
    else stood.add(seat);
  }

  /**
   * @param {Schemas["HandSettledData"]} data
   * @param {number} seq
   */
  #settle(data, seq) {
    const { banker, players } = this.#round;
    must(players.includes(data.seat), "the banker's hand is not settled.");
    const [hand, bank] = [this.hands.inPlay(data), this.hands.inPlay({ seat: banker })];
    const before = facesOf(hand).flatMap((card) => card ?? []);
    must(countOf(before.slice(0, -1)).hard < 21, "the hand drew on a hard 21 or more.");
    this.#settlements.addHand(seq, data, [hand, bank], () => {
      const result = this.#result(data.seat, hand, bank);
      return result && [result[0], result[1] * (hand.stake ?? 0)];
    });
  }

  /**
   * @param {number} seat
   * @param {Hand} hand
   * @param {Hand} bank
   * @returns {[outcome: string, stakesWon: number] | undefined}
   */
  #result(seat, hand, bank) {
    const [{ stood, banker }, total, toBeat] = [this.#round, totalOf(hand), totalOf(bank)];
    // A natural is one whatever is dealt to it afterwards.
    const [natural, bankNatural] = [hand, bank].map((it) => isNatural(facesOf(it).slice(0, 2)));
    if (total === undefined) return;
    if (bankNatural) return natural ? ["both_naturals", -1] : ["banker_natural", -2];
    if (natural) return ["natural", 2];
    if (total > 21) return ["bust", -1];
    if (!stood.has(seat)) return;
    const bonus = this.options.bonus === "never" ? undefined : bonusOf(hand);
    if (bonus && this.options.bonus === "always") return bonus;
    if (toBeat === undefined || (toBeat < 21 && !stood.has(banker))) return;
    if (toBeat > 21) return bonus ?? ["banker_bust", 1];
    if (total > toBeat) return bonus ?? ["higher", 1];
    return [total < toBeat ? "lower" : "tie_to_bank", -1];
  }
}

/** @param {Hand} hand Nothing while a card is face down. */
function totalOf(hand) {
  const known = facesOf(hand).flatMap((card) => card ?? []);
  return known.length === hand.cards.length ? countOf(known).total : undefined;
}

/** @type {(hand: Hand) => [outcome: string, stakesWon: number] | undefined} */
function bonusOf({ cards }) {
  if (cards.length > 4) return ["card_bonus", 2 ** (cards.length - 4)];
  if (cards.map(({ card }) => card?.[0]).join("") === "777") return ["three_sevens", 2];
}
