// Comparing what this browser sent with what the log says that its seat asked for.

import { must } from "./faults.js";
import { canonical } from "./hashes.js";

/**
 * @typedef {object} Move Written down before it is sent.
 * @property {string} [player]
 * @property {number} seq Of the view in which it was offered.
 * @property {Action} action
 * @property {string} [prompt] At a joint cut, the hash of the `prompt_opened` that it answers.
 * @property {string} [share] The entropy behind a stake's pledge.
 */

export class OwnMoves {
  /** @type {{ round: number, type: string }[]} In the log as the player's, and not sent from here. */
  unsent = [];
  matched = 0;
  /** @type {Map<number, number>} The round of each answered prompt that the log has no answer to. */
  #unanswered = new Map();

  /**
   * @param {Move[]} moves One player's.
   * @param {number} since The seq up to which this browser has no record of what it sent.
   */
  constructor(moves, since) {
    this.moves = new Set(moves);
    this.since = since;
    this.answered = new Set(moves.map(({ action }) => action.prompt_id));
  }

  /**
   * @param {LogEvent} event
   * @param {(seat: number) => boolean} isOwn
   */
  follow({ type, data, cause, seq, round }, isOwn) {
    if (this.answered.has(seq)) {
      const asked = type === "prompt_opened" && isOwn(data.seat);
      must(asked, "this browser was shown a prompt for you here, and answered it.");
      this.#unanswered.set(seq, round);
    }
    // A buy-in is no move: the operator may make one for any seat.
    if (!cause?.seat || !isOwn(cause.seat) || cause.action.type === "buy_in") return;
    const promptId = "prompt_id" in cause.action ? cause.action.prompt_id : 0;
    const sent = [...this.moves].find((it) => it.seq < seq && same(it.action, cause.action));
    if (sent) {
      this.moves.delete(sent);
      this.#unanswered.delete(promptId);
      this.matched++;
    } else {
      const what =
        cause.action.type === "cut" ? "the pack was not cut as it asked" : "another is logged";
      const other = `this browser sent a move, but ${what}. Did you also answer on another device?`;
      must(!this.#unanswered.has(promptId), other);
      if (seq > this.since) this.unsent.push({ round, type: cause.action.type });
    }
  }

  /** The answers that were sent, and that the log does not have. */
  dropped() {
    return [...this.moves].flatMap(({ action }) => {
      const round = this.#unanswered.get(action.prompt_id ?? 0);
      return round === undefined ? [] : [{ round, ...action }];
    });
  }
}

/** @type {(one: object, other: object) => boolean} A cause has null for what a request left out. */
export const same = (one, other) => canonical(given(one)) === canonical(given(other));

/** @param {object} action */
function given(action) {
  return Object.fromEntries(Object.entries(action).filter(([, value]) => (value ?? null) !== null));
}
