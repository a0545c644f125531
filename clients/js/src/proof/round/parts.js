// Picking out of a proof's runs the round, and the events that it rests on. Anyone can choose runs,
// so what is missing here, or is there for no reason, is never the house's fault.

import { fromBase64 } from "../../bytes.js";
import { isSigned } from "../ed25519.js";
import { Unreadable } from "../faults.js";
import { moveText } from "../signatures.js";

/** @typedef {import("./text.js").Proof} Proof */
/** @typedef {LogEvent & { data: any, cause: any }} Picked An event that is picked by its type. */

/**
 * @typedef {object} Carried A pack that was in use before the round.
 * @property {Picked} committed
 * @property {Picked} cut
 * @property {Picked} lastDraw
 * @property {Picked[]} origin The round in which it was shuffled, if that left cards out of it.
 */

/** @param {Proof} proof */
export function checkOrder({ runs }) {
  needed(runs[0].events[0].seq === 1, "event 1");
  if (runs.some(({ events }, index) => index && events[0].seq <= lastOf(runs[index - 1]).seq + 1))
    throw incomplete("Its runs overlap, touch or are out of order.");
}

export class Parts {
  /** @type {Picked[]} */
  #all;
  /** @type {Map<number, string>} The players that the round names, by seat. */
  names = new Map();
  /** @type {Picked[]} Each seat's `key_set`, where its answers rest on one. */
  keys = [];
  /** @type {Picked[]} */
  seeds = [];
  /** @type {Carried[]} */
  carried = [];
  /** @type {Picked | undefined} The one at which the banker chose to deal. */
  prompt;

  /** @param {Proof} proof Its runs are in order, and its events well formed. */
  constructor(proof) {
    this.proof = proof;
    this.#all = proof.runs.flatMap(({ events }) => events);
    this.first = this.#all[0];
    this.round = needed(this.#wholeRound(proof.round), `the whole of round ${proof.round}`);
    /** @type {number[]} */
    this.seats = this.round[0].data.seats;
    this.#findNames();
    for (const shuffle of new Set(this.round.filter(usesPack).map(({ data }) => data.shuffle)))
      this.#findPack(shuffle);
  }

  /** Find the rest, which takes the events' hashes, and see that nothing else is there. */
  async complete() {
    const id = this.round[0].cause?.action.prompt_id;
    if (id !== undefined) this.prompt = needed(this.at(id), "the banker's prompt");
    for (const seat of this.seats) await this.#findKey(seat);
    const packs = this.carried.flatMap((it) => [it.committed, it.cut, it.lastDraw, ...it.origin]);
    const all = new Set([this.first, this.prompt, this.keys, packs, this.round, this.seeds].flat());
    if (!this.proof.runs.every((run) => all.has(run.events[0]) && all.has(lastOf(run))))
      throw incomplete("A run begins or ends with an event that the round does not rest on.");
  }

  /** @param {number} seq */
  at(seq) {
    return this.#all.find((event) => event.seq === seq);
  }

  /**
   * @param {number} number
   * @returns {Picked[] | undefined}
   */
  #wholeRound(number) {
    for (const { events } of this.proof.runs) {
      const start = events.findIndex(
        (it) => it.type === "round_opened" && it.data.round === number,
      );
      const end = events.findIndex((it, index) => it.type === "round_ended" && index > start);
      if (start >= 0 && end >= 0) return events.slice(start, end + 1);
    }
  }

  #findNames() {
    const [{ names, round }, banker] = [this, this.round[0].data.seat];
    /** @type {(seat: number, player: unknown) => unknown} */
    const name = (seat, player) =>
      typeof player === "string" && this.seats.includes(seat) && !names.has(seat)
        ? names.set(seat, player)
        : undefined;
    for (const [index, { type, data }] of round.entries()) {
      name(data.seat, data.player_id);
      if (type !== "chips_moved" || data.reason !== "hand") continue;
      const settled = `player:${round[index - 1].data.player_id}`;
      name(banker, `${data.from === settled ? data.to : data.from}`.split(/^player:/)[1]);
    }
  }

  /** @param {number} shuffle One that the round draws from, or retires. */
  #findPack(shuffle) {
    /** @type {(event: Picked) => boolean} */
    const ofIt = ({ data }) => data.shuffle === shuffle;
    /** @type {(type: string) => (event: Picked) => boolean} */
    const its = (type) => (event) => event.type === type && ofIt(event);
    const [own, before] = [this.round.filter(ofIt), this.#before().filter(ofIt)];
    const isNew = own.some(its("shuffle_committed"));
    if (isNew && !own.some(isDraw)) return;
    this.seeds.push(
      needed(this.#all.find(its("shuffle_revealed")), `the seed of shuffle ${shuffle}`),
    );
    if (isNew) return;
    const [committed, cut, lastDraw] = [its("shuffle_committed"), its("pack_cut"), isDraw].map(
      (test) => needed(before.findLast(test), `how shuffle ${shuffle} came to the round`),
    );
    const next = own.find(isDraw);
    const joins = positionOf(lastDraw) + 1 === (next ? positionOf(next) : committed.data.size);
    needed(joins, `the last card of shuffle ${shuffle} before the round`);
    const short = committed.data.size < 52 * (this.first.data.options.decks ?? 1);
    const origin = short
      ? needed(this.#wholeRound(committed.round), `the round in which shuffle ${shuffle} was made`)
      : [];
    this.carried.push({ committed, cut, lastDraw, origin });
  }

  /** @param {number} seat */
  async #findKey(seat) {
    /** @type {(event: Picked) => boolean} */
    const setsKey = ({ type, data }) => type === "key_set" && data.seat === seat;
    const change = this.round.findIndex(setsKey);
    const signed = this.round
      .slice(0, change < 0 ? undefined : change)
      .filter(({ cause }) => cause?.seat === seat && cause.action.signature);
    if (!signed.length) return;
    const set = this.#before().findLast(setsKey);
    const theirs = set && (this.names.get(seat) ?? set.data.player_id) === set.data.player_id;
    const signs = theirs ? await Promise.all(signed.map((it) => this.#signs(set, it))) : [];
    this.keys.push(needed(signs.includes(true) && set, `the key of seat ${seat}`));
  }

  /**
   * @param {Picked} set
   * @param {Picked} answer
   */
  async #signs(set, answer) {
    const { action } = answer.cause;
    const prompt = this.at(action.prompt_id);
    if (!prompt || !set.data.key) return false;
    const text = moveText(this.proof.table_id, prompt.hash, action);
    return isSigned(fromBase64(set.data.key), fromBase64(action.signature), text);
  }

  #before() {
    return this.#all.filter(({ seq }) => seq < this.round[0].seq);
  }
}

/** @param {Picked} draw */
export const positionOf = ({ data }) => data.position ?? 0;

/** @param {LogEvent} event */
const isDraw = ({ type }) => type === "card_burned" || type === "card_dealt";

/** @param {LogEvent} event */
const usesPack = (event) => isDraw(event) || event.type === "pack_retired";

/** @param {import("./text.js").Run} run */
const lastOf = ({ events }) => events[events.length - 1];

/** @type {<T>(found: T | false | undefined, what: string) => T} */
function needed(found, what) {
  if (!found) throw incomplete(`It lacks ${what}.`);
  return found;
}

/** @param {string} detail */
function incomplete(detail) {
  return new Unreadable("This is not the proof of a round", detail, "runs");
}
