// Following who is in each seat, and what each has been asked.

import { checkDeadline } from "./endings.js";
import { must } from "./faults.js";
import { decisionIn } from "./forms.js";

/** @typedef {Schemas["PromptOpenedData"]} Prompt */
/** @typedef {{ player_id?: string, by?: string }} Sitter As far as the events have told. */

/** @type {Record<string, string>} The decisions that answer each kind of prompt, besides a pass. */
const ANSWERS = {
  cut: "pack_cut share_given share_withheld",
  deal: "round_opened sale_opened",
  stake: "stake_placed",
  double: "stakes_doubled",
  redouble: "stake_redoubled",
  insurance: "insurance_taken",
  hand: "hand_hit hand_stood hand_doubled hand_split hand_surrendered",
  bid: "bid_placed",
  accept_bid: "bid_accepted bank_kept",
};
const MAY_PASS = ["stake", "double", "redouble", "insurance", "bid"];

export class Seats {
  /** @type {Map<number, Sitter>} */
  taken = new Map();
  /** @type {number[]} */
  #inRound = [];
  /** @type {LogEvent | undefined} The first event, if the ones before it are unknown. */
  #joinedAt;
  /** @type {number | undefined} The seat whose share the latest event withheld. */
  #withheld;
  /** @type {Map<number, Prompt>} Those that are open, by seat. */
  #prompts = new Map();
  /** Whether the latest event closed a prompt. */
  answered = false;

  /** @param {Options} options */
  constructor(options) {
    this.options = options;
  }

  /**
   * Begin at a round's opening. Any seat that an event then names is taken to have been there.
   * @param {LogEvent} opening
   * @param {Map<number, string>} names
   */
  joinAt(opening, names) {
    this.#joinedAt = opening;
    for (const [seat, player_id] of names) this.#sit(seat, { player_id });
  }

  /** @param {LogEvent} event */
  follow(event) {
    const { type, data, cause } = event;
    if (type === "seat_taken")
      this.#sit(data.seat, { player_id: data.player_id, by: data.bot ? "bot" : "seat" });
    // A bid is withdrawn after its bidder has gone.
    if ("seat" in data && data.seat && type !== "bid_withdrawn") this.#checkSeat(data.seat, data);
    if (type === "round_opened") {
      must(new Set(data.seats).size === data.seats.length, "a seat is in the round twice.");
      for (const seat of data.seats) this.#checkSeat(seat, {});
      this.#inRound = data.seats;
    }
    if (type === "round_ended") this.#inRound = [];
    if (type === "seat_sat_out" && !cause) {
      const absent = !this.#inRound.length || this.#withheld === data.seat;
      must(absent && data.reason === "absent", "nobody asked for it.");
    }
    this.#withheld = type === "share_withheld" ? data.seat : undefined;
    // A time-out that opens the first round names a prompt from before it.
    if (cause && !(event === this.#joinedAt && cause.by === "clock"))
      this.#checkAsker(cause, event.at);
    this.#followPrompts(event);
    if (type === "seat_left") {
      must(!this.#inRound.includes(data.seat), "the seat is still in the round.");
      must(!this.#prompts.has(data.seat), "the seat still has a prompt.");
      this.taken.delete(data.seat);
    }
    if (type === "table_closed") must(!this.taken.size, "a seat is still taken.");
  }

  /**
   * @param {number} seat
   * @param {Sitter} sitter
   */
  #sit(seat, sitter) {
    const { player_id } = sitter;
    const seated = player_id && [...this.taken.values()].some((it) => it.player_id === player_id);
    const exists = seat >= 1 && seat <= this.options.max_seats;
    must(exists && !this.taken.has(seat) && !seated, "the seat or the player is not free.");
    this.taken.set(seat, sitter);
  }

  /**
   * @param {number} seat
   * @param {object} named Any player that it names must be in that seat.
   */
  #checkSeat(seat, named) {
    if (this.#joinedAt && !this.taken.has(seat)) this.#sit(seat, {});
    const sitter = this.taken.get(seat);
    must(sitter, `nobody is in seat ${seat}.`);
    if ("player_id" in named) {
      sitter.player_id ??= String(named.player_id);
      must(named.player_id === sitter.player_id, `another player is in seat ${seat}.`);
    }
    return sitter;
  }

  /**
   * @param {Cause} cause
   * @param {string} at
   */
  #checkAsker({ by, seat, action }, at) {
    if (seat !== null) {
      const sitter = this.#checkSeat(seat, action);
      sitter.by ??= by;
      must(by === sitter.by, `that is not who holds seat ${seat}.`);
      if (action.type === "buy_in")
        must("wallet" in this.options, "a seat buys in only at a table with a wallet.");
      if ("prompt_id" in action)
        must(this.#prompts.get(seat)?.prompt_id === action.prompt_id, "that prompt is not open.");
    }
    for (const id of "prompt_ids" in action ? action.prompt_ids : []) {
      const prompt = [...this.#prompts.values()].find(({ prompt_id }) => prompt_id === id);
      must(prompt?.deadline && prompt.deadline <= at, `prompt ${id} has not run out of time.`);
    }
  }

  /** @param {LogEvent} event */
  #followPrompts(event) {
    const { type, data, seq, at } = event;
    const open = "seat" in data ? this.#prompts.get(data.seat) : undefined;
    if (type === "prompt_opened")
      must(data.prompt_id === seq && !open, "the prompt is misnumbered, or is the seat's second.");
    else if ("prompt_id" in data)
      must(open?.prompt_id === data.prompt_id, "that prompt is not open.");
    if (type === "prompt_opened" || type === "deadline_extended") {
      checkDeadline(data.deadline, at, this.options.decision_seconds);
      this.#prompts.set(data.seat, /** @type {Prompt} */ ({ ...open, ...data }));
    }
    if (type === "seat_passed")
      must(data.kind === open?.kind && MAY_PASS.includes(data.kind), "the seat may not pass that.");
    const decision = decisionIn(event);
    const forced = type === "hand_stood" || (type === "pack_cut" && this.options.auto_cut);
    const asked = open
      ? type === "seat_passed" || ANSWERS[open.kind].split(" ").includes(type)
      : decision?.by_default && (forced || event === this.#joinedAt);
    must(!decision?.seat || asked, "the seat was not asked that.");
    this.answered = Boolean(open && decision);
    if (open && (type === "prompt_withdrawn" || decision)) {
      if ("hand" in data) must(data.hand === (open.hand ?? 0), "another hand was asked.");
      this.#prompts.delete(open.seat);
    }
  }
}
