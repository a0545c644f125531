// Looking in a log for each cut that this browser sent.

import { must } from "./faults.js";

export class OwnCuts {
  logged = 0;
  /** @type {number[]} The shuffles whose cut was sent, and not logged. */
  lost = [];
  /** @type {Map<number, string>} By shuffle. */
  #commitments = new Map();
  /** @type {Map<number, Schemas["PackCutData"]>} */
  #cuts = new Map();

  /** @param {Record<string, OwnCut>} sent Each name begins with the shuffle's number. */
  constructor(sent) {
    this.sent = sent;
  }

  /** @param {LogEvent} event */
  follow({ type, data }) {
    if (type === "shuffle_committed") this.#commitments.set(data.shuffle, data.commitment);
    if (type === "pack_cut") this.#cuts.set(data.shuffle, data);
  }

  finish() {
    for (const [name, own] of Object.entries(this.sent)) {
      const shuffle = Number.parseInt(name, 10);
      if (this.#wasLogged(shuffle, own)) this.logged++;
      else this.lost.push(shuffle);
    }
  }

  /**
   * A server free to choose the commitment, the position or the entropy could still steer the
   * order, so a cut that differs in one is a fault. One that was overtaken is only lost.
   * @param {number} shuffle
   * @param {OwnCut} own
   */
  #wasLogged(shuffle, { commitment, position, entropy, seat }) {
    const same = this.#commitments.get(shuffle) === commitment;
    must(same, `Shuffle ${shuffle} is not the one that this browser cut.`);
    const cut = this.#cuts.get(shuffle);
    if (!cut || cut.by_default || cut.seat !== (seat ?? cut.seat)) return false;
    const asAsked = cut.position === position && cut.entropy === entropy;
    must(asAsked, `This browser cut shuffle ${shuffle}, but it was not cut as it asked.`);
    return true;
  }
}
