// Marks: the places where the server's word settled something in place of a player. They are
// counted as `vingtun verify` counts them, and with a player as its `--player` does.

import { decisionIn } from "./forms.js";
import { Results } from "./results.js";

const MOST_LISTED = 100;
const PERSONAL = ["default", "token_reissued", "key_changed"];

/** @typedef {Schemas["Mark"]["kind"]} Kind */

/** The latest round, and the player's part in it. */
export class Round {
  /** @type {Set<string>} */
  marks = new Set();
  /** @type {Set<number>} Seats that have staked or have cards, and have kept their key since. */
  committed = new Set();
  /** @type {Set<number>} */
  rekeyed = new Set();
  number = 0;
  net = 0;
  open = false;
  played = false;
  dealtIn = false;
  gaveShare = false;
  hasCards = false;
  isProtected = false;
}

export class Marks {
  /** @type {Schemas["MarkTally"]} */
  tally = { count: 0, first: [] };
  /** @type {Schemas["KeyTally"]} */
  ownKeys = { count: 0, first: [] };
  /** @type {(string | null)[]} Who had the seat of each listed mark. */
  players = [];
  results = new Results();
  played = 0;
  ownCuts = 0;
  wasSeated = false;
  /** @type {number | null} */
  #seat = null;
  /** @type {Map<number | null, string>} The last player in each seat. */
  #sitters = new Map();
  /** @type {Set<number>} The shuffles to which the player gave entropy. */
  #ownShuffles = new Set();
  /** @type {Map<number, string>} The kind of each seat's open prompt. */
  #asked = new Map();
  /** @type {Map<number, string | null>} */
  #keys = new Map();
  #round = new Round();
  #unfinished = false;

  /**
   * @param {Options} options
   * @param {string | undefined} player
   * @param {string[]} playerKeys If there are any, an answer under another key is a mark.
   */
  constructor(options, player, playerKeys) {
    this.joint = Boolean(options.joint_cut);
    this.player = player;
    this.playerKeys = playerKeys;
  }

  /** Whether the log stops in a round, or short of a receipt. */
  get endsUnfinished() {
    return this.#round.marks.has("unfinished");
  }

  get latestIsProtected() {
    return this.joint && this.#round.played && !this.#round.marks.size;
  }

  /**
   * Begin at a round's opening.
   * @param {{ data: Schemas["RoundOpenedData"] }} opening
   * @param {number | null} seat The player's.
   * @param {Map<number, string | null>} keys By seat.
   * @param {number[]} carried Shuffles from before it, whose cutter is unknown.
   */
  joinAt({ data }, seat, keys, carried) {
    [this.#seat, this.#keys, this.#ownShuffles] = [seat, new Map(keys), new Set(carried)];
    if (data.seat) this.#asked.set(data.seat, "deal");
  }

  /** @param {LogEvent} event */
  follow(event) {
    this.#followPlayer(event);
    this.#followRound(event);
    this.#followPrompts(event);
    this.#followKeys(event);
  }

  /** @param {boolean} stopsShort A log that stops short of a receipt may be hiding any round. */
  finish(stopsShort) {
    if (this.#unfinished) this.#mark("unfinished");
    if (stopsShort && !this.#round.marks.has("unfinished")) this.#add("unfinished");
    this.#closeRound();
  }

  /** @param {LogEvent} event */
  #followPlayer({ type, data, cause }) {
    const round = this.#round;
    if (type === "chips_moved" && ["hand", "insurance", "void"].includes(data.reason)) {
      const account = `player:${this.player}`;
      round.net += data.amount * (Number(data.to === account) - Number(data.from === account));
    }
    if (type === "seat_taken") this.#sitters.set(data.seat, data.player_id);
    if (type === "seat_taken" && data.player_id === this.player)
      [this.#seat, this.wasSeated] = [data.seat, true];
    if (!("seat" in data) || data.seat !== this.#seat) return;
    if (type === "seat_left") this.#seat = null;
    if (type === "share_withheld") round.dealtIn = false;
    if (type === "stake_placed") round.played = round.dealtIn = true;
    // A bot's entropy is the server's.
    if ("entropy" in data && data.entropy && cause?.by === "seat") {
      this.#ownShuffles.add(data.shuffle);
      this.ownCuts++;
      round.gaveShare ||= type === "share_given";
    }
  }

  /** @param {LogEvent} event */
  #followRound({ type, data }) {
    const round = this.#round;
    switch (type) {
      case "round_opened": {
        this.#closeRound();
        // Against the house, a seat plays only by staking.
        const played = data.seat > 0 && data.seats.includes(this.#seat ?? 0);
        const opened = { number: data.round, open: true, played, dealtIn: played };
        this.#round = Object.assign(new Round(), opened);
        return;
      }
      case "shuffle_committed":
        // From here on the house may hold every share, and so know the deal before it logs any.
        this.#unfinished ||= this.joint;
        return;
      case "card_dealt": {
        this.#unfinished = round.hasCards = true;
        const foreign = round.dealtIn && !this.#ownShuffles.has(data.shuffle);
        if (foreign && !round.marks.has("no_own_entropy")) this.#mark("no_own_entropy", this.#seat);
        return;
      }
      case "share_withheld":
        return this.#mark(type, data.seat);
      case "token_reissued":
        return round.open && this.#mark(type, data.seat);
      case "round_voided":
        return this.#mark("voided");
      case "pack_retired":
        return data.reason === "operator" && this.#mark(type);
      case "round_ended":
        round.open = false;
        // A joint cut's cards are the house's word until the seed is out.
        this.#unfinished &&= this.joint;
        return;
      case "shuffle_revealed":
        this.#ownShuffles.delete(data.shuffle);
        if (this.joint) [this.#unfinished, round.isProtected] = [false, !round.marks.size];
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

  /** @param {LogEvent} event */
  #followKeys({ type, data, cause }) {
    const [round, seat] = [this.#round, this.#seat];
    if (type === "stake_placed" || type === "card_dealt") round.committed.add(data.seat);
    if (type === "seat_left") this.#keys.delete(data.seat);
    if (type === "key_set" && data.key !== (this.#keys.get(data.seat) ?? null)) this.#rekey(data);
    if (!seat || cause?.seat !== seat || !("prompt_id" in cause.action)) return;
    const known = !this.playerKeys.length || this.playerKeys.includes(this.#keys.get(seat) ?? "");
    if (!known && !round.marks.has("other_key")) this.#add("other_key", seat);
  }

  /** @param {Schemas["KeySetData"]} data */
  #rekey({ seat, key }) {
    const [{ open, committed, rekeyed }, { first }] = [this.#round, this.ownKeys];
    this.#keys.set(seat, key);
    if (open && committed.has(seat) && !rekeyed.has(seat)) {
      rekeyed.add(seat);
      this.#mark("key_changed", seat);
    }
    if (!key || seat !== this.#seat) return;
    this.ownKeys.count++;
    if (!first.includes(key) && first.length < MOST_LISTED) first.push(key);
  }

  #closeRound() {
    if (!this.#round.played) return;
    this.played++;
    this.results.add(this.#round);
  }

  /**
   * @param {Kind} kind
   * @param {number | null} seat
   */
  #mark(kind, seat = null) {
    if (!this.player || this.#touchesPlayer(kind, seat)) this.#add(kind, seat);
  }

  /**
   * @param {Kind} kind
   * @param {number | null} seat
   */
  #touchesPlayer(kind, seat) {
    // Without lanes, one card more or less, to anyone, moves all that come after it.
    if (!this.joint) return this.#seat !== null;
    return PERSONAL.includes(kind) ? seat === this.#seat : this.#round.played;
  }

  /**
   * @param {Kind} kind
   * @param {number | null} seat
   */
  #add(kind, seat = null) {
    this.#round.marks.add(kind);
    if (++this.tally.count > MOST_LISTED) return;
    this.tally.first.push({ round: this.#round.number, seat, kind });
    this.players.push(this.#sitters.get(seat) ?? null);
  }
}
