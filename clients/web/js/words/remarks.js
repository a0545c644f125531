// The events that a player would be puzzled to have missed, which are kept in view on the felt.

import { cappedStakes, newDebtor } from "./events.js";
import { chips } from "./plain.js";
import { creditWords } from "./rules.js";

/** @type {Record<string, string>} What the table does when a clock runs out. */
const DEFAULTS = {
  pack_cut: "cut",
  round_opened: "dealt",
  seat_passed: "passed",
  share_withheld: "gave up the round",
  hand_hit: "hit",
  hand_stood: "stood",
  bank_kept: "kept the bank",
};

/** @type {Record<string, string>} */
const MOMENTS = {
  natural: "A natural!",
  card_bonus: "Card bonus!",
  three_sevens: "Three sevens!",
};

/**
 * What is called out in large letters.
 * @param {LogEvent} event
 * @param {Scene} [scene]
 */
export function momentWords({ type, data }, scene) {
  if (type === "hand_settled") return MOMENTS[data.outcome];
  if (type === "bank_passed")
    return data.player_id === scene?.me ? "The bank is yours" : "A new banker";
}

/**
 * @param {LogEvent} event
 * @param {Scene} before
 * @param {{ told?: string, timedOut: boolean }} telling `told` is its sentence in the story.
 * @returns {string | false | undefined}
 */
export function remark({ type, data }, before, { told, timedOut }) {
  const own = before.seats.find(({ player_id }) => player_id === before.me)?.seat;
  const mine = "seat" in data && data.seat === own;
  if (timedOut && mine) {
    const did = type === "stake_placed" ? `staked ${chips(data.amount)}` : DEFAULTS[type];
    return `You ran out of time, so the table ${did ?? "decided"} for you.`;
  }
  switch (type) {
    case "round_voided":
      return told;
    case "bank_kept":
    case "bid_accepted":
    case "sale_lapsed":
      return own !== before.banker && told;
    case "stakes_doubled":
      return cappedStakes(before, data.stakes).length > 0 && told;
    case "hand_settled":
      return data.paid !== data.owed && (mine || own === before.banker) && told;
    case "leave_announced":
      if (!mine || data.reason !== "removed") return;
      if (!before.room) return "The operator has removed you from this table.";
      // The log does not say why, and it may be a break that they chose. The farewell finds out.
      return (
        before.seats.some(({ seat, in_round }) => seat === own && in_round) &&
        `Round ${before.round} is your last at this table.`
      );
    case "chips_moved": {
      const debtor = newDebtor(before, data);
      return (
        debtor && debtor.seat === own && `You are out of chips. ${creditWords(before.options)}`
      );
    }
  }
}
