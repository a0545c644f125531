// Following every pack of a log: committed, then cut, then dealt from the top, then revealed.

import { fromHex, sha256, shuffled, sortedPack } from "./shuffle.js";

/** @typedef {{ seq: number, card: string | null }} Drawn A card that left a pack, and the event that named it. */

/**
 * @typedef {object} Pack
 * @property {number} shuffle
 * @property {string} commitment
 * @property {number} size
 * @property {Drawn[]} withheld
 * @property {Drawn[]} drawn
 * @property {{ position: number, entropy: string }} [cut]
 * @property {string} [seed]
 */

export class Packs {
  /** @type {Pack[]} */
  #packs = [];
  /** @type {Drawn[]} */
  #inHands = [];
  /** @type {string[][]} */
  #stacked = [];
  #tableId = "";

  /**
   * @param {LogEvent} event
   * @returns {Promise<string | undefined>} What is wrong with it.
   */
  async follow({ type, data, seq, table_id }) {
    const pack = this.#packs[("shuffle" in data ? data.shuffle : 0) - 1];
    switch (type) {
      case "table_created":
        [this.#tableId, this.#stacked] = [table_id, data.options.stacked_packs ?? []];
        return;
      case "round_ended":
        this.#inHands = [];
        return;
      case "shuffle_committed":
        if (data.shuffle !== this.#packs.length + 1) return "the shuffle is out of turn.";
        this.#packs.push({ ...data, withheld: [...this.#inHands], drawn: [] });
        return;
      case "pack_cut":
        if (!pack || pack.cut || pack.seed) return "a pack is cut once, after its commitment.";
        pack.cut = data;
        return;
      case "card_burned":
      case "card_turned":
      case "card_dealt": {
        const skips = "position" in data && data.position !== pack.drawn.length;
        if (!pack.cut || pack.seed || skips)
          return "the card is not the next of a cut, sealed pack.";
        const drawn = { seq, card: data.card };
        pack.drawn.push(drawn);
        if (type === "card_dealt") this.#inHands.push(drawn);
        return;
      }
      case "card_shown":
        if (pack.drawn[data.position]?.card !== null) return "the card was not face down.";
        Object.assign(pack.drawn[data.position], { seq, card: data.card });
        return;
      case "shuffle_revealed":
        if ((await sha256(fromHex(data.seed))) !== pack.commitment)
          return "the seed is not the one committed to.";
        pack.seed = data.seed;
        return;
    }
  }

  /** The first card that is not where its revealed shuffle puts it, in words. */
  async misdealt() {
    for (const { shuffle, size, withheld, drawn, cut, seed } of this.#packs) {
      if (!cut || !seed) continue;
      const decks = (size + withheld.length) / 52;
      if (!Number.isInteger(decks) || decks < 1 || decks > 8)
        return `Shuffle ${shuffle} is not of whole decks.`;
      const cards = sortedPack(
        decks,
        withheld.map(({ card }) => card ?? ""),
      );
      const inputs = { ...cut, table_id: this.#tableId, shuffle, seed };
      const order = await shuffled(cards, inputs, this.#stacked[shuffle - 1]);
      const at = drawn.findIndex(({ card }, position) => card !== order[position]);
      if (at >= 0)
        return `Event ${drawn[at].seq}: the card is ${drawn[at].card}, but the shuffle gives ${order[at]}.`;
    }
  }

  /**
   * A server free to choose any one of the three could still steer the order.
   * @param {number} shuffle
   * @param {OwnCut} own
   */
  wasCut(shuffle, { commitment, position, entropy }) {
    const pack = this.#packs[shuffle - 1];
    return (
      pack?.commitment === commitment &&
      pack.cut?.position === position &&
      pack.cut.entropy === entropy
    );
  }

  tally() {
    const revealed = this.#packs.filter(({ seed }) => seed);
    return {
      revealed: revealed.length,
      sealed: this.#packs.length - revealed.length,
      stacked: this.#stacked.slice(0, this.#packs.length).filter(({ length }) => length).length,
      cards: revealed.reduce((sum, { drawn }) => sum + drawn.length, 0),
    };
  }
}
