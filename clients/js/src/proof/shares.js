// Following a joint cut: pledges, one commitment, each share given or withheld, and their mix.

import { must } from "./faults.js";
import { mixOf, pledgeOf } from "./hashes.js";

export class Shares {
  /** @type {Map<number, string>} The pledges that are not yet opened, by seat. */
  pledges = new Map();
  /** @type {{ seq: number, shuffle: number } | undefined} The commitment of this round. */
  committed;
  /** @type {Map<number, string>} */
  #given = new Map();

  /** @param {Options} options */
  constructor(options) {
    this.joint = Boolean(options.joint_cut);
  }

  /** @param {LogEvent} event */
  async follow(event) {
    const { type, data } = event;
    switch (type) {
      case "round_opened":
        [this.pledges, this.#given, this.committed] = [new Map(), new Map(), undefined];
        return;
      case "stake_placed":
        must(this.joint || !data.pledge, "this table takes no pledge.");
        must(!this.committed, "the stakes closed with the commitment.");
        if (data.pledge) this.pledges.set(data.seat, data.pledge);
        return;
      case "shuffle_committed":
        must(!this.committed, "a joint cut has one commitment in a round.");
        if (this.joint) this.committed = { seq: event.seq, shuffle: data.shuffle };
        return;
      case "share_given": {
        const pledge = await pledgeOf(event, data.seat, data.entropy);
        must(this.#close(data) === pledge, `it is not what seat ${data.seat} pledged.`);
        this.#given.set(data.seat, data.entropy);
        return;
      }
      case "share_withheld":
        return must(this.#close(data), `seat ${data.seat} has no share to withhold.`);
      case "pack_cut":
        must(!this.pledges.size, "the cut does not wait for every share.");
        must(
          !data.seat === this.#given.size > 0,
          "the dealer cuts if, and only if, there are shares.",
        );
        must(
          data.seat || data.entropy === (await mixOf(this.#given)),
          "it is not the shares' mix.",
        );
    }
  }

  /** @param {{ seat: number, shuffle: number }} share */
  #close({ seat, shuffle }) {
    must(shuffle === this.committed?.shuffle, "a share follows its round's commitment.");
    const pledge = this.pledges.get(seat);
    this.pledges.delete(seat);
    return pledge;
  }
}
