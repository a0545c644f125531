// Checking that a command's first event is what its cause asked for, from someone who may ask.

import { must } from "./faults.js";
import { decisionIn } from "./forms.js";
import { canonical } from "./hashes.js";

const FROM_A_SEAT = {
  start: "phase_entered",
  sit_out: "seat_sat_out",
  sit_in: "seat_sat_in",
  leave: "leave_announced",
  cut: "pack_cut share_given",
  deal: "round_opened",
  stake: "stake_placed",
  double: "stakes_doubled",
  redouble: "stake_redoubled",
  pass: "seat_passed",
  hit: "hand_hit",
  stand: "hand_stood",
  double_down: "hand_doubled",
  split: "hand_split",
  surrender: "hand_surrendered",
  insure: "insurance_taken",
  sell_bank: "sale_opened",
  bid: "bid_placed",
  accept_bid: "bid_accepted",
  keep_bank: "bank_kept",
};

/** @type {Record<string, Record<string, string>>} By asker and action, the events that may come first. */
const FIRST_EVENTS = {
  seat: { ...FROM_A_SEAT, buy_in: "chips_moved", set_key: "key_set" },
  bot: FROM_A_SEAT,
  invite: { take_seat: "seat_taken" },
  operator: {
    create_table: "table_created",
    take_seat: "seat_taken",
    buy_in: "chips_moved",
    remove_player: "leave_announced",
    reissue_token: "token_reissued",
    start: "phase_entered",
    pause: "table_paused",
    resume: "table_resumed",
    close: "close_ordered",
    void_round: "prompt_withdrawn round_voided",
    retire_pack: "prompt_withdrawn round_voided pack_retired",
    open_invite: "invite_opened",
    end_invite: "invite_ended",
  },
  clock: {
    time_out: "default",
    extend_deadlines: "deadline_extended",
    end_intermission: "phase_entered",
    unseat: "leave_announced",
    extend_idle: "idle_extended",
    close_idle: "close_ordered",
  },
};

/** @type {Record<string, string>} The `reason` that each action's event gives. */
const REASONS = {
  sit_out: "asked",
  leave: "asked",
  remove_player: "removed",
  unseat: "out_of_play",
  close: "operator",
  close_idle: "idle",
  retire_pack: "operator",
};

const NEVER_UNASKED = [
  ...["table_created", "seat_taken", "token_reissued", "seat_sat_in", "idle_extended"],
  ...["table_paused", "table_resumed", "invite_opened", "invite_ended", "key_set"],
];

const NEVER_BY_DEFAULT = [
  ...["share_given", "stakes_doubled", "stake_redoubled", "insurance_taken"],
  ...["sale_opened", "bid_placed", "bid_accepted"],
];

export class Causes {
  /** @type {Set<string>} */
  #references = new Set();
  /** @type {string} */
  #action = "";
  #inviting;

  /** @param {boolean} whole Otherwise an invite may be open from the start. */
  constructor(whole) {
    this.#inviting = !whole;
  }

  /** @param {LogEvent} event */
  follow(event) {
    if (event.cause) this.#asked(event, event.cause);
    else this.#unasked(event);
    if (NEVER_BY_DEFAULT.includes(event.type))
      must(!decisionIn(event)?.by_default, "that is not the move made by default.");
    if (event.type.startsWith("invite_")) this.#inviting = event.type === "invite_opened";
  }

  /** @param {LogEvent} event */
  #unasked(event) {
    const decision = decisionIn(event);
    // The dealer, seat 0, decides unasked.
    const chosen = decision?.seat && !decision.by_default;
    must(!chosen && !NEVER_UNASKED.includes(event.type), "nobody asked for it.");
    if (event.type === "round_voided")
      must(["void_round", "retire_pack"].includes(this.#action), "nobody asked for it.");
    if (event.type === "leave_announced") must(this.#action === "unseat", "nobody asked for it.");
  }

  /**
   * @param {LogEvent} event
   * @param {Cause} cause
   */
  #asked(event, { by, seat, action }) {
    this.#action = action.type;
    const type = decisionIn(event)?.by_default ? "default" : event.type;
    const due = FIRST_EVENTS[by]?.[action.type];
    must(due?.split(" ").includes(type), "it is not what its cause asked for, or may ask for.");
    must((seat !== null) === (by === "seat" || by === "bot"), "its cause names a seat wrongly.");
    checkDetails(event, { by, seat, action });
    if (action.type === "take_seat" && by === "invite") {
      must(this.#inviting, "no invite is open.");
      must((action.buy_in ?? action.reference ?? action.bot) === null, "a guest sets only a seat.");
    }
    if ("reference" in action && action.reference) {
      must(!this.#references.has(action.reference), "its reference has been used before.");
      this.#references.add(action.reference);
    }
  }
}

/**
 * Whatever both the request and its event give must be the same in each.
 * @param {LogEvent} event
 * @param {Cause} cause
 */
function checkDetails({ data }, { by, seat, action }) {
  /** @type {Record<string, unknown>} */
  const asked = { reason: REASONS[action.type], seat, ...action };
  if (action.type === "accept_bid") Object.assign(asked, { seat, buyer: action.seat });
  if (action.type === "take_seat") asked.via = action.bot ? "bot" : by;
  for (const [name, value] of Object.entries({ pledge: null, bot: null, ...data })) {
    // A null among the others leaves the choice to the table.
    const optional = ["pledge", "bot", "key"].includes(name);
    const wanted = optional ? (asked[name] ?? null) : (asked[name] ?? value);
    must(canonical(wanted) === canonical(value), `its ${name} is not the one that was asked for.`);
  }
}
