// The latest events of a table, each hashed into the chain that leads to a signed head.

import { VingtunError } from "./errors.js";
import { must } from "./proof/faults.js";
import { hashOf } from "./proof/hashes.js";

/** The most events that are remembered. */
export const REACH = 2000;
// Fewer than make a long read.
const PAGE_BACK = 250;
const PAGE = 1000;

/** @typedef {{ seq: number, hash: string }} Head */

export class Trail {
  /** @type {LogEvent[]} */
  events = [];

  /**
   * @param {string} tableId
   * @param {(after: number, limit: number) => Promise<LogEvent[]>} read
   */
  constructor(tableId, read) {
    this.tableId = tableId;
    this.read = read;
  }

  get last() {
    return this.events.at(-1);
  }

  /** @type {(seq: number) => LogEvent | undefined} */
  at(seq) {
    return this.events[seq - (this.events[0]?.seq ?? 0)];
  }

  /** @param {LogEvent[]} events */
  add(events) {
    this.events = this.events.concat(events).slice(-REACH);
  }

  /**
   * The events from the trail's end up to a head. Their first `prev` may be of another history.
   * @param {Head} head
   * @param {LogEvent[]} given Those that came with the head, to save asking.
   */
  async leadingTo(head, given) {
    const after = this.last?.seq ?? 0;
    const events = given.filter(({ seq }) => seq > after);
    const whole = events[0]?.seq === after + 1 && (await this.#leadUp(events, head));
    return whole ? events : this.fetch(after, head);
  }

  /**
   * The events up to a head, from the opening of a round or from the first.
   * @param {Head} head
   * @param {number} seq Of an event that they must include.
   */
  async reachingBack(head, seq) {
    /** @type {LogEvent[]} */
    let events = [];
    for (let end = head; ; end = { seq: events[0].seq - 1, hash: events[0].prev }) {
      events = (await this.fetch(Math.max(end.seq - PAGE_BACK, 0), end)).concat(events);
      if (events[0].seq === 1) return events;
      const start = events.findIndex(({ type }) => type === "round_opened");
      if (start >= 0 && events[start].seq <= seq) return events.slice(start);
    }
  }

  /**
   * @param {number} after
   * @param {Head} head
   */
  async fetch(after, head) {
    /** @type {LogEvent[]} */
    const events = [];
    for (let seq = after; seq < head.seq; seq += PAGE)
      events.push(...(await this.read(seq, Math.min(head.seq - seq, PAGE))));
    if (events[0]?.seq === after + 1 && (await this.#leadUp(events, head))) return events;
    // A failover between the two reads does that, and the next view will show it.
    throw new VingtunError("unreachable", "The service's events are not those that it signed.");
  }

  /**
   * @param {LogEvent[]} events
   * @param {Head} head
   */
  async #leadUp(events, head) {
    const hashes = await Promise.all(events.map((it) => (crypto.subtle ? hashOf(it) : it.hash)));
    const chained = events.every(
      ({ seq, hash }, index) =>
        seq === head.seq - events.length + index + 1 &&
        hash === hashes[index] &&
        hash === (index + 1 < events.length ? events[index + 1].prev : head.hash),
    );
    const ours = events.every(({ table_id }) => table_id === this.tableId);
    must(!chained || ours, "The house has signed another table's events as this one's.");
    return chained;
  }
}
