// Following every pack of a log: committed, cut, dealt in order, retired, and then revealed.

import { fromHex } from "../bytes.js";
import { must } from "./faults.js";
import { sha256 } from "./hashes.js";
import { shuffled, sortedPack } from "./shuffle.js";

/**
 * @typedef {object} Drawn A card that left a pack.
 * @property {number} seq Of the event that named it.
 * @property {string | null} card
 * @property {number} [seat]
 * @property {number} [hand]
 */

/**
 * @typedef {object} Pack
 * @property {number} shuffle
 * @property {string} commitment
 * @property {number} size
 * @property {Drawn[]} withheld In a hand when the rest were shuffled.
 * @property {Map<number, Drawn>} drawn By position.
 * @property {number} [gone] How many cards had left it before the first event that was followed.
 * @property {Schemas["PackCutData"]} [cut]
 * @property {boolean} [retired]
 */

/** @typedef {{ data: Schemas["PackCutData"], cause: Cause | null }} Cut */

export class Packs {
  /** @type {Map<number, Pack>} By shuffle. */
  #sealed = new Map();
  #counts = { revealed_shuffles: 0, joint_cuts: 0, cards: 0 };
  /** @type {Pack | undefined} */
  #latest;
  /** @type {Drawn[]} */
  #inHands = [];
  #inRound = false;

  /**
   * @param {Options} options
   * @param {number} [firstShuffle] Left out to begin at a round that has a pack of its own.
   */
  constructor(options, firstShuffle) {
    this.firstShuffle = firstShuffle;
    this.stacked = options.stacked_packs;
    this.decks = options.decks ?? 1;
    this.lanes = options.joint_cut ? options.max_seats + 1 : 0;
  }

  /** @param {LogEvent} event */
  async follow(event) {
    const { type, data, seq } = event;
    if (event.cause && !this.#inRound)
      must(
        ![...this.#sealed.values()].some(({ retired }) => retired),
        "a seed should have come first.",
      );
    switch (type) {
      case "round_opened":
        must(!this.lanes || !this.#sealed.size, "the last round's seed should have come first.");
        this.#inRound = true;
        return;
      case "round_ended":
        must(this.#allFaceUp(), "a card is still face down.");
        [this.#inHands, this.#inRound] = [[], false];
        return;
      case "shuffle_committed":
        return this.#commit(data, [...this.#inHands]);
      case "pack_cut":
        return this.#cut(event);
      case "card_burned":
        return this.#draw({ ...data, position: 0, seq });
      case "card_turned":
      case "card_dealt":
        return this.#draw({ ...data, seq });
      case "card_shown":
        return this.#show(data, seq);
      case "pack_retired": {
        const pack = this.#inUse(data.shuffle);
        const empty = (pack.gone ?? 0) + pack.drawn.size === pack.size;
        must(empty || !this.#inRound, "in a round, only a pack that has run out is retired.");
        pack.retired = true;
        return;
      }
      case "shuffle_revealed":
        must(this.#sealed.get(data.shuffle)?.retired, "that shuffle is not waiting for its seed.");
        return this.open(event);
      case "table_closed":
        must(!this.#inRound, "the round has not ended.");
        return must(!this.#sealed.size, "the table closes with a seed not revealed.");
    }
  }

  /**
   * Begin with a pack that is already in use.
   * @param {Schemas["ShuffleCommittedData"]} committed
   * @param {Cut} cut
   * @param {number} gone
   * @param {Drawn[]} withheld
   */
  carry(committed, cut, gone, withheld) {
    this.#commit(committed, withheld).gone = gone;
    this.#cut(cut);
  }

  tally() {
    const stacked = this.stacked.slice(0, this.#latest?.shuffle ?? 0).filter((it) => it.length);
    return {
      ...this.#counts,
      sealed_shuffles: this.#sealed.size,
      stacked_shuffles: stacked.length,
    };
  }

  /**
   * @param {Schemas["ShuffleCommittedData"]} data
   * @param {Drawn[]} withheld
   */
  #commit(data, withheld) {
    const due = this.#latest ? this.#latest.shuffle + 1 : (this.firstShuffle ?? data.shuffle);
    must(data.shuffle === due && (this.#latest?.retired ?? !this.#latest), "it is out of turn.");
    const whole = this.decks <= 8 && data.size + withheld.length === 52 * this.decks;
    must(whole, "the shuffle is not of the table's decks.");
    this.#latest = { ...data, withheld, drawn: new Map() };
    this.#sealed.set(data.shuffle, this.#latest);
    return this.#latest;
  }

  /** @param {Cut} cut */
  #cut({ data, cause }) {
    const pack = this.#inUse(data.shuffle);
    must(!pack.cut, "a pack is cut only once.");
    must(data.position >= 1 && data.position < pack.size, "the cut is outside the pack.");
    const half = data.position === Math.floor(pack.size / 2);
    // Otherwise the server, which knows the seed, would be choosing among the orders.
    const chosen = cause && "position" in cause.action && cause.action.position !== null;
    if (!chosen) must(half, "a cut that nobody chose is at half the pack.");
    if (data.by_default) must(!data.entropy, "a cut by default has no entropy.");
    pack.cut = data;
    this.#counts.joint_cuts += Number(!data.seat);
  }

  /** @param {Drawn & { shuffle: number, position: number }} drawn */
  #draw(drawn) {
    const pack = this.#inUse(drawn.shuffle);
    const next = pack.cut && drawn.position < pack.size && this.#nextPosition(pack, drawn);
    must(drawn.position === next, "the card is not the next of a cut pack.");
    pack.drawn.set(drawn.position, drawn);
    if ("hand" in drawn) this.#inHands.push(drawn);
    this.#countCopies(drawn);
  }

  /**
   * @param {Pack} pack
   * @param {Drawn} drawn
   */
  #nextPosition({ size, drawn, gone = 0 }, { seat }) {
    if (!this.lanes || seat === undefined) return gone + drawn.size;
    const held = this.#inHands.filter((each) => each.seat === seat).length;
    const inLane = 1 + seat + held * this.lanes;
    if (inLane < size && !drawn.has(inLane)) return inLane;
    let last = size - 1;
    while (drawn.has(last)) last--;
    return last;
  }

  /**
   * @param {Schemas["CardShownData"]} data
   * @param {number} seq
   */
  #show({ shuffle, position, seat, hand, card }, seq) {
    const drawn = this.#sealed.get(shuffle)?.drawn.get(position);
    const held = drawn?.card === null && drawn.seat === seat && drawn.hand === hand;
    must(held, "the seat holds no such card face down.");
    this.#countCopies(Object.assign(drawn, { seq, card }));
  }

  /** @param {Drawn} latest This much can be checked before the seed is known. */
  #countCopies(latest) {
    for (const { withheld, drawn } of latest.card ? this.#sealed.values() : []) {
      const copies = [...withheld, ...drawn.values()].filter(({ card }) => card === latest.card);
      must(copies.length <= this.decks, `every ${latest.card} of the pack is already out.`);
    }
  }

  /**
   * Check a pack's cards against its seed.
   * @param {{ data: Schemas["ShuffleRevealedData"], table_id: string }} revealed
   */
  async open({ data: { shuffle, seed }, table_id }) {
    const pack = this.#sealed.get(shuffle);
    must(pack && this.#sealed.delete(shuffle), "that shuffle is not waiting for its seed.");
    must(
      (await sha256(fromHex(seed))) === pack.commitment,
      "the seed is not the one committed to.",
    );
    must(!this.#inRound, "the round has not ended.");
    this.#counts.revealed_shuffles++;
    this.#counts.cards += pack.drawn.size;
    if (!pack.cut) return;
    const withheld = pack.withheld.map(({ card }) => card ?? "");
    const inputs = { ...pack.cut, table_id, seed };
    const order = await shuffled(
      sortedPack(this.decks, withheld),
      inputs,
      this.stacked[shuffle - 1],
    );
    for (const [position, { seq, card }] of pack.drawn) {
      const due = order[position];
      must(card === due, `it has the card ${card}, but the shuffle gives ${due}.`, "cards", seq);
    }
  }

  /** @param {number} shuffle */
  #inUse(shuffle) {
    const pack = this.#latest;
    must(pack?.shuffle === shuffle && !pack.retired, `shuffle ${shuffle} is not in use.`);
    return pack;
  }

  #allFaceUp() {
    return this.#inHands.every(({ card }) => card);
  }
}
