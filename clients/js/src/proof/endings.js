// Checking that nothing ends unannounced: a seat, the table, or a wait.

import { must } from "./faults.js";

export class Endings {
  /** @type {Set<number>} */
  #leaving = new Set();
  /** Why the table is closing, if it is. */
  #closing = "";

  /**
   * @param {Options} options
   * @param {boolean} whole Otherwise a seat may be leaving from the start.
   */
  constructor(options, whole) {
    this.options = options;
    this.whole = whole;
  }

  /** @param {LogEvent} event */
  follow({ type, data, at, cause }) {
    const { options } = this;
    switch (type) {
      case "leave_announced":
        must(!this.#leaving.has(data.seat), "the seat is already leaving.");
        this.#leaving.add(data.seat);
        return;
      case "seat_left":
        return must(
          this.#leaving.delete(data.seat) || this.#closing || !this.whole,
          "the seat was not leaving.",
        );
      case "close_ordered": {
        const atALimit = data.reason === "chip_limit" || data.reason in options;
        must(cause || atALimit, "nobody asked for it.");
        must(data.reason !== this.#closing, "the table is already closing.");
        this.#closing = data.reason;
        return;
      }
      case "table_closed":
        return must(data.reason === this.#closing, "no such close was ordered.");
      case "idle_extended":
        return checkDeadline(data.deadline, at, options.idle_close_seconds);
      case "intermission_began":
        must(options.next_round_seconds !== undefined, "this game has no intermission.");
        return checkDeadline(data.deadline, at, options.next_round_seconds);
    }
  }
}

/**
 * @param {string | null} deadline
 * @param {string} at
 * @param {number | null} seconds What the table's options allow. Null is for ever.
 */
export function checkDeadline(deadline, at, seconds) {
  const due = seconds && new Date(Date.parse(at) + seconds * 1000).toJSON();
  must(deadline === due, "the deadline is not the table's.");
}
