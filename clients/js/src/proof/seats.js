// Following who is in each seat, and what each has been asked.

import { checkDeadline } from "./endings.js";
import { must } from "./faults.js";
import { decisionIn } from "./forms.js";

/** @typedef {Schemas["PromptOpenedData"]} Prompt */

export class Seats {
  /** @type {Map<number, Schemas["SeatTakenData"]>} */
  taken = new Map();
  /** @type {Map<number, Prompt>} Those that are open, by seat. */
  #prompts = new Map();
  /** Whether the latest event closed a prompt. */
  answered = false;

  /** @param {Options} options */
  constructor(options) {
    this.options = options;
  }

  /** @param {LogEvent} event */
  follow(event) {
    const { type, data, cause } = event;
    if (type === "seat_taken") this.#sit(data);
    // A bid is withdrawn after its bidder has gone.
    if ("seat" in data && data.seat && type !== "bid_withdrawn") this.#checkSeat(data.seat, data);
    if (type === "round_opened") {
      must(new Set(data.seats).size === data.seats.length, "a seat is in the round twice.");
      for (const seat of data.seats) this.#checkSeat(seat, {});
    }
    if (cause) this.#checkAsker(cause, event.at);
    this.#followPrompts(event);
    if (type === "seat_left") {
      must(!this.#prompts.has(data.seat), "the seat still has a prompt.");
      this.taken.delete(data.seat);
    }
    if (type === "table_closed") must(!this.taken.size, "a seat is still taken.");
  }

  /** @param {Schemas["SeatTakenData"]} data */
  #sit(data) {
    const seated = [...this.taken.values()].some(({ player_id }) => player_id === data.player_id);
    const exists = data.seat >= 1 && data.seat <= this.options.max_seats;
    must(exists && !this.taken.has(data.seat) && !seated, "the seat or the player is not free.");
    this.taken.set(data.seat, data);
  }

  /**
   * @param {number} seat
   * @param {object} named Any player that it names must be in that seat.
   */
  #checkSeat(seat, named) {
    const sitter = this.taken.get(seat);
    must(sitter, `nobody is in seat ${seat}.`);
    if ("player_id" in named)
      must(named.player_id === sitter.player_id, `another player is in seat ${seat}.`);
  }

  /**
   * @param {Cause} cause
   * @param {string} at
   */
  #checkAsker({ by, seat, action }, at) {
    if (seat !== null) {
      const sitter = this.taken.get(seat);
      must(sitter && by === (sitter.bot ? "bot" : "seat"), `that is not who holds seat ${seat}.`);
      this.#checkSeat(seat, action);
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
    if (type === "seat_passed") must(data.kind === open?.kind, "the seat was not asked that.");
    const decision = decisionIn(event);
    const mayBeUnasked = type === "hand_stood" || (type === "pack_cut" && this.options.auto_cut);
    must(!decision?.seat || open || mayBeUnasked, "the seat was not asked.");
    this.answered = Boolean(open && decision);
    if (open && (type === "prompt_withdrawn" || decision)) {
      if ("hand" in data) must(data.hand === (open.hand ?? 0), "another hand was asked.");
      this.#prompts.delete(open.seat);
    }
  }
}
