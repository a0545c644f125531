// A table as its events tell of it. It may begin at the opening of any round. What happened before
// that is then taken from the first view, and followed from there.

import { atEvent, must } from "./faults.js";
import { decisionIn } from "./forms.js";
import { Hands } from "./hands.js";
import { Packs } from "./packs.js";
import { Shares } from "./shares.js";
import { Signatures } from "./signatures.js";

const MOST_PEEKS = 4;

/** @typedef {Schemas["PromptOpenedData"] & { hash: string }} Prompt */
/** @typedef {Pick<Table["facts"], "pack" | "rounds_left"> & { balances: [string, number][] }} Memory */

export class Table {
  /** @type {Partial<Pick<View, "round" | "phase" | "banker" | "pack" | "next_round_at" | "rounds_left">>} */
  facts = { next_round_at: null };
  /** @type {Map<number, string>} Player ids, by seat. */
  players = new Map();
  /** @type {Map<string, number>} By player id. */
  balances = new Map();
  /** @type {Map<number, Prompt>} Those that are open, by seat. */
  prompts = new Map();
  /** @type {Map<number, number>} */
  bids = new Map();
  /** @type {Map<number, Action>} Each seat's stake in this round, as it was asked for. */
  stakes = new Map();
  /** @type {number[]} */
  roundSeats = [];
  hands = new Hands();
  bankForSale = false;
  /** @type {Map<string, string>} The viewer's last face-down cards, by the hash of their deal. */
  peeks = new Map();

  /**
   * @param {Schemas["TableCreatedData"]} created
   * @param {boolean} whole Whether it will be given every event.
   * @param {{ checking?: boolean }} [settings] Whether to check signatures, shares and cards.
   */
  constructor(created, whole, { checking = true } = {}) {
    const options = /** @type {Options} */ (created.options);
    this.created = created;
    this.options = options;
    this.whole = whole;
    /** Whether `players` has everyone. */
    this.knowsSeats = whole;
    this.signatures = new Signatures(options);
    this.shares = new Shares(options);
    // Only at a joint cut does each round have a pack of its own, to be checked without the past.
    const cards = options.joint_cut && crypto.subtle ? [this.shares, new Packs(options)] : [];
    this.followers = checking ? [this.signatures, ...cards, this.hands] : [this.hands];
    if (!whole) return;
    const rounds_left = options.max_rounds ?? null;
    Object.assign(this.facts, { phase: "waiting", banker: null, pack: null, rounds_left });
  }

  /** @param {LogEvent} event */
  follow(event) {
    return atEvent(event.seq, "rules", async () => {
      for (const follower of this.followers) await follower.follow(event);
      this.facts.round = event.round;
      this.#followSeats(event);
      this.#followPrompts(event);
      this.#followPlay(event);
      this.#followPack(event);
      this.#followPeeks(event);
    });
  }

  /**
   * Note a face-down card as its holder was shown it.
   * @param {string} deal
   * @param {string} card
   */
  peek(deal, card) {
    const seen = this.peeks.get(deal) ?? card;
    must(seen === card, `a face-down card was shown as ${seen}, and is now ${card}.`);
    this.peeks = new Map([...this.peeks.set(deal, card)].slice(-MOST_PEEKS));
  }

  /** @returns {Memory} What a later visit could not learn from the latest rounds alone. */
  memory() {
    const seated = new Set(this.players.values());
    const balances = [...this.balances].filter(([player]) => seated.has(player));
    return { balances, pack: this.facts.pack, rounds_left: this.facts.rounds_left };
  }

  /** @param {Memory} memory Of the event that has just been followed. */
  recall({ balances, ...facts }) {
    this.balances = new Map([...balances, ...this.balances]);
    this.facts = { ...structuredClone(facts), ...this.facts };
  }

  /** @param {number} seat The most that it can pay. */
  cover(seat) {
    const balance = this.balances.get(this.players.get(seat) ?? "") ?? 0;
    return balance + (this.options.credit_limit ?? Number.POSITIVE_INFINITY);
  }

  /** @param {LogEvent} event */
  #followSeats({ type, data }) {
    if ("player_id" in data) this.players.set(data.seat, data.player_id);
    // A player who left in debt comes back with it.
    const noOldDebt = this.whole || this.options.credit_limit === 0;
    if (type === "seat_taken" && noOldDebt && !this.balances.has(data.player_id))
      this.balances.set(data.player_id, 0);
    if (type === "seat_left") {
      this.players.delete(data.seat);
      if (data.owes) this.balances.set(data.player_id, -data.owes);
      else this.balances.delete(data.player_id);
      if (this.facts.banker === data.seat) this.facts.banker = null;
    }
    if (type !== "chips_moved") return;
    this.#pay(data.from, -data.amount);
    this.#pay(data.to, data.amount);
  }

  /**
   * @param {string} account
   * @param {number} amount
   */
  #pay(account, amount) {
    const [, player] = account.split(/^player:/);
    const balance = this.balances.get(player);
    if (balance !== undefined) this.balances.set(player, balance + amount);
  }

  /** @param {LogEvent} event */
  #followPrompts(event) {
    const { type, data, hash, seq } = event;
    if (type === "prompt_opened") {
      must(data.prompt_id === seq, "the prompt is misnumbered.");
      const early = data.kind === "cut" && !this.facts.pack;
      must(!early, "a cut is asked for before the shuffle is committed to.");
      // Only the casino game's prompts name their hand.
      this.prompts.set(data.seat, { hand: data.kind === "hand" ? 0 : undefined, ...data, hash });
    }
    const open = "seat" in data && this.prompts.get(data.seat);
    if (!open) return;
    if (type === "deadline_extended") open.deadline = data.deadline;
    if (type === "prompt_withdrawn" || decisionIn(event)) this.prompts.delete(open.seat);
  }

  /** @param {LogEvent} event */
  #followPlay({ type, data, cause }) {
    const { facts } = this;
    switch (type) {
      case "phase_entered":
      case "table_closed":
        facts.phase = type === "table_closed" ? "closed" : data.phase;
        facts.next_round_at = null;
        return this.bids.clear();
      case "intermission_began":
        facts.next_round_at = data.deadline;
        return;
      case "round_opened":
        [facts.banker, this.roundSeats, this.bankForSale] = [data.seat || null, data.seats, false];
        return this.stakes.clear();
      case "stake_placed":
        return cause?.seat === data.seat && this.stakes.set(data.seat, cause.action);
      case "round_ended": {
        const counts = [...this.hands.seats.values()].flat().some(({ outcome }) => outcome);
        if (facts.rounds_left && counts) facts.rounds_left--;
        this.roundSeats = [];
        return;
      }
      case "bank_passed":
        [facts.banker, this.bankForSale] = [data.seat, data.reason === "natural"];
        return;
      case "sale_opened":
        this.bankForSale = false;
        return;
      case "bid_placed":
        return this.bids.set(data.seat, data.amount);
      case "bid_withdrawn":
        return this.bids.delete(data.seat);
    }
  }

  /** @param {LogEvent} event */
  #followPeeks({ type, data, hash, private: own }) {
    if (type === "card_dealt" && own) this.peek(hash, own.card);
    if (type !== "card_shown") return;
    for (const held of this.hands.seats.get(data.seat)?.[data.hand]?.cards ?? [])
      if (held.card && this.peeks.has(held.hash)) this.peek(held.hash, held.card);
  }

  /** @param {LogEvent} event */
  #followPack({ type, data }) {
    const { facts } = this;
    if (type === "shuffle_committed") {
      const { shuffle, commitment, size } = data;
      facts.pack = { shuffle, commitment, burned: null, remaining: size };
    }
    if (type === "pack_retired") facts.pack = null;
    if (!facts.pack) return;
    if (type === "card_burned") facts.pack.burned = data.card;
    if (["card_burned", "card_turned", "card_dealt"].includes(type)) facts.pack.remaining--;
  }
}
