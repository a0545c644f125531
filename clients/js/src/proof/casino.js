// The casino game's rules of play, from docs/rules.md: who gets each card, what a hand may do, how
// the dealer draws, and what each bet is owed. It sees the hands as they are before each event.

import { countOf, isNatural, pips } from "./cards.js";
import { must } from "./faults.js";
import { facesOf } from "./hands.js";
import { casinoMoves } from "./offers.js";
import { Settlements } from "./settlements.js";

/** @typedef {import("./hands.js").Hand} Hand */

const DEALER = 0;
const MOVES = /** @type {const} */ ({
  hand_hit: "hit",
  hand_stood: "stand",
  hand_doubled: "double_down",
  hand_split: "split",
  hand_surrendered: "surrender",
});

export class Casino {
  #settlements = new Settlements();
  /** @type {number[] | undefined} Once the deal has begun, the seats of the rest of it. */
  #deal;
  /** @type {WeakMap<Hand, string>} Each hand's last move. A hit lasts until its card comes. */
  #moves = new WeakMap();

  /** @param {import("./audit.js").Counts} counts */
  constructor({ options, hands, seats }) {
    this.options = options;
    this.hands = hands;
    this.seats = seats;
  }

  /** @param {LogEvent} event */
  follow(event) {
    const { type, data, seq } = event;
    this.#settlements.follow(event);
    switch (type) {
      case "round_opened":
        return must(data.seat === DEALER, "the house holds the bank in this game.");
      case "stake_placed":
        return this.#stake(data);
      case "card_dealt":
        return this.#dealt(data);
      case "prompt_opened":
        return data.kind === "hand" && this.#asked(data);
      case "hand_hit":
      case "hand_stood":
      case "hand_doubled":
      case "hand_split":
      case "hand_surrendered":
        return this.#move(MOVES[type], data);
      case "insurance_taken":
        return this.#insure(data);
      case "insurance_settled":
        return this.#settlements.add(seq, () => {
          const due = isNatural(facesOf(this.#dealer)) ? 2 * data.stake : -data.stake;
          return data.paid !== due && `the insurance is owed ${due}, but the log has ${data.paid}.`;
        });
      case "hand_settled":
        return this.#settle(data, seq);
      case "round_ended":
        must(!this.#deal || this.#dealer.cards.length > 1, "the dealer has no second card.");
        this.#deal = undefined;
        return;
      case "round_voided":
        this.#deal = undefined;
        return;
      case "stakes_doubled":
      case "stake_redoubled":
      case "bank_passed":
      case "bid_accepted":
        must(false, "the casino game has no such event.");
    }
  }

  get #dealer() {
    return this.hands.inPlay({ seat: DEALER });
  }

  /** Every player's hand, in the order of play. */
  #bets() {
    return [...this.hands.seats]
      .filter(([seat]) => seat !== DEALER)
      .sort(([a], [b]) => a - b)
      .flatMap(([seat, hands]) => hands.map((hand) => ({ seat, hand })));
  }

  /** The hand that is being played. There is none once it is the dealer's turn. */
  #turn() {
    return this.#bets().find(({ hand }) => !hand.outcome && !this.#stands(hand))?.hand;
  }

  /** @param {Hand} hand */
  #stands(hand) {
    const move = this.#moves.get(hand);
    return move === "stand" || (move === "double_down" && hand.cards.length > 2);
  }

  /** @param {Hand} hand */
  #wantsCard(hand) {
    return hand.cards.length < 2 || ["hit", "double_down"].includes(this.#moves.get(hand) ?? "");
  }

  /** @param {Schemas["StakePlacedData"]} data */
  #stake(data) {
    const { min_stake, max_stake } = this.options;
    must(!this.#deal && !this.hands.inPlay(data).stake, "the seat may not stake now.");
    must(!data.by_default, "a seat that does not answer stakes nothing.");
    must(data.amount >= min_stake && data.amount <= max_stake, "the stake is outside the limits.");
  }

  /** @param {Schemas["CardDealtData"]} data */
  #dealt(data) {
    const [hand, { hole_card }] = [this.hands.inPlay(data), this.options];
    const isHole = hole_card && data.seat === DEALER && hand.cards.length === 1;
    must(!data.card === Boolean(isHole), "only the dealer's hole card is dealt face down.");
    this.#deal ??= this.#beginDeal();
    if (this.#deal.length) return must(data.seat === this.#deal.shift(), "it is out of turn.");
    const turn = this.#turn();
    if (data.seat === DEALER)
      return must(!turn && this.#dealerDraws(), "the dealer should take no card here.");
    must(hand === turn && this.#wantsCard(hand), "the hand should take no card here.");
    if (this.#moves.get(hand) === "hit") this.#moves.delete(hand);
  }

  #beginDeal() {
    const bets = this.#bets();
    must(bets.length && bets.every(({ hand }) => hand.stake), "the stakes are not all in.");
    const seats = bets.map(({ seat }) => seat);
    return [...seats, DEALER, ...seats, ...(this.options.hole_card ? [DEALER] : [])];
  }

  #dealerDraws() {
    const { cards } = this.#dealer;
    const unsettled = this.#bets().some(({ hand }) => !hand.outcome);
    return cards.length < 2 || (unsettled && cards.every((it) => it.card) && !this.#dealerStands());
  }

  #dealerStands() {
    const faces = facesOf(this.#dealer);
    const { total, soft } = countOf(faces.flatMap((card) => card ?? []));
    const hitsSoft = soft && this.options.dealer_hits_soft_17;
    return !faces.includes(null) && total >= (hitsSoft ? 18 : 17);
  }

  /**
   * What the hand in turn may do: at most, and at least, if its seat can cover nothing more.
   * @param {{ seat: number, hand?: number | null }} place
   */
  #choices(place) {
    const [hand, { options, hands }] = [this.hands.inPlay(place), this];
    const ready = this.#deal?.length === 0 && hand === this.#turn() && !this.#wantsCard(hand);
    must(ready, "it is not that hand's turn to move.");
    const cards = facesOf(hand).flatMap((card) => card ?? []);
    const { total } = countOf(cards);
    must(total <= 21, "the hand is bust.");
    const [most, least] = [Infinity, options.credit_limit === null ? Infinity : 0].map((cover) =>
      total === 21
        ? ["stand"]
        : casinoMoves({ options, hands, cover: () => cover }, place.seat, place.hand ?? 0, cards),
    );
    return { hand, most, least };
  }

  /** @param {Schemas["PromptOpenedData"]} prompt */
  #asked(prompt) {
    const { most, least } = this.#choices(prompt);
    /** @type {string[]} */
    const offers = prompt.offers ?? least;
    const fair =
      least.every((it) => offers.includes(it)) && offers.every((it) => most.includes(it));
    must(fair, "those are not the hand's choices.");
  }

  /**
   * @param {string} move
   * @param {{ seat: number, hand: number, amount?: number, by_default?: boolean }} data
   */
  #move(move, data) {
    const { hand, most, least } = this.#choices(data);
    must(most.includes(move), "the rules do not let the hand do that.");
    must(move === "stand" || !data.by_default, "a hand that does not answer stands.");
    must(this.seats.answered || least.length === 1, "the hand stands without being asked.");
    const due = (hand.stake ?? 0) * (move === "split" ? 1 : 2);
    must((data.amount ?? due) === due, `the stake should be ${due}.`);
    this.#moves.set(hand, move);
  }

  /** @param {Schemas["InsuranceTakenData"]} data */
  #insure(data) {
    const [hand, [upCard]] = [this.hands.inPlay(data), facesOf(this.#dealer)];
    const offered = this.options.insurance && upCard && pips(upCard) === 1;
    must(offered && !this.hands.insurances.has(data.seat), "no insurance is on offer.");
    const premium = this.#inChips((hand.stake ?? 0) / 2);
    must(premium && data.amount === premium, "insurance is for half the stake.");
  }

  /**
   * @param {Schemas["HandSettledData"]} data
   * @param {number} seq
   */
  #settle(data, seq) {
    const hand = this.hands.inPlay(data);
    const split = this.hands.seats.get(data.seat)?.length !== 1;
    this.#settlements.addHand(seq, data, [hand, this.#dealer], () => this.#result(hand, split));
    must(data.paid === data.owed, "in this game all that is owed is paid.");
  }

  /**
   * @param {Hand} hand
   * @param {boolean} split
   * @returns {import("./settlements.js").Result | undefined}
   */
  #result(hand, split) {
    const [own, bank, stake] = [facesOf(hand), facesOf(this.#dealer), hand.stake ?? 0];
    const [total, toBeat] = [own, bank].map((it) => countOf(it.flatMap((c) => c ?? [])).total);
    const natural = !split && isNatural(own);
    // With no hole card, a hand can go bust before the dealer's natural is known.
    if (isNatural(bank) && (this.options.hole_card || total <= 21))
      return natural ? ["push", 0] : ["banker_natural", -stake];
    const [won, staked] = `${this.options.natural_pays}`.split(":").map(Number);
    if (natural) return ["natural", this.#inChips((stake * won) / staked)];
    if (this.#moves.get(hand) === "surrender") return ["surrendered", this.#inChips(-stake / 2)];
    if (total > 21) return ["bust", -stake];
    if (!this.#stands(hand) || !this.#dealerStands()) return;
    if (toBeat > 21) return ["banker_bust", stake];
    if (total === toBeat) return ["push", 0];
    return total > toBeat ? ["higher", stake] : ["lower", -stake];
  }

  /** @param {number} exact Without `round_down`, a fraction matches no log. */
  #inChips(exact) {
    return this.options.round_down ? Math.floor(exact) : exact;
  }
}
