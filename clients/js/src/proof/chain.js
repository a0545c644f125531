// Following a log's envelopes: each event is hashed, and comes after the one before.

import { must } from "./faults.js";
import { hashOf } from "./hashes.js";

export class Chain {
  /** Each event's hash, by its seq. */
  hashes = ["0".repeat(64)];
  /** @type {LogEvent | undefined} */
  last;

  /** @param {string} [tableId] By default, that of the first event. */
  constructor(tableId) {
    this.tableId = tableId;
  }

  /** @param {LogEvent} event */
  async follow(event) {
    const [last, { seq, prev, hash }] = [this.last, event];
    this.tableId ??= event.table_id;
    must(event.table_id === this.tableId, "it belongs to another table.");
    must(
      seq === this.hashes.length && prev === this.hashes.at(-1),
      "it does not follow the one before.",
    );
    must((await hashOf(event)) === hash, "its contents do not match its hash.");
    checkStep(last, event);
    this.hashes.push(hash);
    this.last = event;
  }
}

/**
 * @param {LogEvent | undefined} last
 * @param {LogEvent} event The one after it.
 */
export function checkStep(last, { at, type, round, cause }) {
  must((type === "table_created") === !last, "a table is created once, by its first event.");
  must(last?.type !== "table_closed", "the table is closed.");
  must(cause ? at >= (last?.at ?? at) : at === last?.at, "its time is out of step.");
  must(round === (last?.round ?? 0) + Number(type === "round_opened"), "its round is wrong.");
}
