// Marks: the places where the server's word settled something in place of a player. They are
// counted as `vingtun verify` counts them, and with a player as its `--player` does.

import { decisionIn } from "./forms.js";
import { isJointCut } from "./shares.js";

/** @typedef {Schemas["Mark"]} Mark */

export class Marks {
  /** @type {Mark[]} */
  found = [];
  played = 0;
  protected = 0;
  /** @type {number | null} */
  #seat = null;
  /** @type {Set<number>} The shuffles to which the player gave entropy. */
  #ownShuffles = new Set();
  /** @type {Map<number, string>} The kind of each seat's open prompt. */
  #asked = new Map();
  #round = newRound(0, false);
  #inRound = false;
  #unfinished = false;

  /**
   * @param {View["options"]} options
   * @param {string} [player]
   */
  constructor(options, player) {
    this.joint = isJointCut(options);
    this.player = player;
  }

  /** @param {LogEvent} event */
  follow(event) {
    this.#followPlayer(event);
    this.#followRound(event);
    this.#followPrompts(event);
  }

  /** Note the log's end. */
  finish() {
    if (this.#unfinished) this.#mark("unfinished");
  }

  /** @param {LogEvent} event */
  #followPlayer({ type, data, cause }) {
    if (type === "seat_taken" && data.player_id === this.player) this.#seat = data.seat;
    if (!("seat" in data) || data.seat !== this.#seat) return;
    if (type === "seat_left") this.#seat = null;
    if (type === "share_withheld") this.#round.dealtIn = false;
    if (type === "stake_placed" && !this.#round.playing) {
      this.#round.playing = this.#round.dealtIn = true;
      this.played++;
    }
    // A bot's entropy is the server's.
    if ("entropy" in data && data.entropy && cause?.by === "seat")
      this.#ownShuffles.add(data.shuffle);
  }

  /** @param {LogEvent} event */
  #followRound({ type, data }) {
    const { playing, dealtIn, kinds } = this.#round;
    switch (type) {
      case "round_opened":
        // Against the house, a seat plays only by staking.
        this.#round = newRound(data.round, data.seat > 0 && data.seats.includes(this.#seat ?? 0));
        this.played += Number(this.#round.playing);
        this.#inRound = true;
        return;
      case "shuffle_committed":
        // From here on the house may hold every share, and so know the deal before it logs any.
        this.#unfinished ||= this.joint;
        return;
      case "card_dealt":
        this.#unfinished = true;
        if (dealtIn && !this.#ownShuffles.has(data.shuffle) && !kinds.has("no_own_entropy"))
          this.#mark("no_own_entropy", this.#seat);
        return;
      case "share_withheld":
        return this.#mark(type, data.seat);
      case "token_reissued":
        return this.#inRound && this.#mark(type, data.seat);
      case "round_voided":
        return this.#mark("voided");
      case "pack_retired":
        return data.reason === "operator" && this.#mark(type);
      case "round_ended":
        this.#inRound = false;
        // A joint cut's cards are the house's word until the seed is out.
        this.#unfinished &&= this.joint;
        return;
      case "shuffle_revealed":
        if (!this.joint) return;
        this.#unfinished = false;
        this.protected += Number(playing && !kinds.size);
    }
  }

  /** @param {LogEvent} event */
  #followPrompts(event) {
    const { type, data } = event;
    if (type === "prompt_opened") this.#asked.set(data.seat, data.kind);
    if (type === "prompt_withdrawn") this.#asked.delete(data.seat);
    const decision = decisionIn(event);
    if (!decision) return;
    const kind = this.#asked.get(decision.seat);
    this.#asked.delete(decision.seat);
    // At a joint cut nobody can know a card while the stakes are open.
    const harmless = this.joint && kind === "stake";
    if (kind && decision.by_default && !harmless && type !== "share_withheld")
      this.#mark("default", decision.seat);
  }

  /**
   * @param {Mark["kind"]} kind
   * @param {number | null} seat
   */
  #mark(kind, seat = null) {
    if (this.player && !this.#touchesPlayer(kind, seat)) return;
    this.#round.kinds.add(kind);
    this.found.push({ round: this.#round.number, seat, kind });
  }

  /**
   * @param {Mark["kind"]} kind
   * @param {number | null} seat
   */
  #touchesPlayer(kind, seat) {
    // Without lanes, one card more or less, to anyone, moves all that come after it.
    if (!this.joint) return this.#seat !== null;
    const personal = kind === "default" || kind === "token_reissued";
    return personal ? seat === this.#seat : this.#round.playing;
  }
}

/**
 * @param {number} number
 * @param {boolean} playing
 */
function newRound(number, playing) {
  return { number, playing, dealtIn: playing, kinds: /** @type {Set<string>} */ (new Set()) };
}
