// The options that a host may be asked about, in a player's words and in the order of asking.

import { chips, count } from "./plain.js";

/** @typedef {number | string | boolean | null} Value */

/**
 * @typedef {object} Rule With no `values`, it is a number of chips that the host types.
 * @property {string} label
 * @property {Value[]} [values] The room's own is added, if it is not among them.
 * @property {(value: any) => string} [say]
 */

/** @param {number} seconds */
function duration(seconds) {
  if (seconds % 3600 === 0 && seconds) return count(seconds / 3600, "hour");
  return seconds % 60 === 0 && seconds > 60
    ? count(seconds / 60, "minute")
    : count(seconds, "second");
}

/** @type {(label: string, choices: Record<string, string>) => Rule} */
const oneOf = (label, choices) => ({
  label,
  values: Object.keys(choices),
  say: (it) => choices[it] ?? it,
});

/** @type {(label: string, yes?: string, no?: string) => Rule} */
const whether = (label, yes = "Yes", no = "No") => ({
  label,
  values: [true, false],
  say: (it) => (it ? yes : no),
});

/** @type {(first: number, last: number) => number[]} */
const upTo = (first, last) => Array.from({ length: last - first + 1 }, (_, at) => first + at);

/**
 * @param {Room} room
 * @returns {Record<string, Rule>} `stacked_packs` is for programs, and is never asked.
 */
export function houseRules({ game, options }) {
  const [fewestSeats, mostSeats] = game === "permanent_bank" ? [1, 7] : [2, 10];
  return {
    min_stake: { label: "Least stake" },
    max_stake: { label: "Most stake" },
    starting_chips: { label: "Chips to start with" },
    decision_seconds: {
      label: "Time to decide",
      values: [15, 30, 45, 60, 120, 300],
      say: duration,
    },
    max_rounds: {
      label: "Length of the game",
      values: [null, 5, 10, 20, 50],
      say: (it) => (it ? count(it, "round") : "No limit"),
    },
    max_seats: { label: "Seats", values: upTo(fewestSeats, mostSeats) },
    bots: {
      label: "Bots",
      // A seat is left for the host, and another for a friend.
      values: upTo(0, Math.max(options.max_seats - 2, 0)),
      say: (it) => (it ? count(it, "bot") : "None"),
    },
    bank_sale: whether("Selling the bank", "Allowed", "Not allowed"),
    bonus: oneOf("Bonus for five cards, or three sevens", {
      always: "Always paid",
      winning_hands: "Only if the hand wins",
      never: "No bonus",
    }),
    credit_limit: {
      label: "Playing on in debt",
      values: [0, 100, 500, 1000, null],
      say: (it) => (it === null ? "No limit" : it ? `Up to ${chips(it)}` : "Not allowed"),
    },
    wallet: whether("Chips come from", "Wallets", "The table"),
    decks: { label: "Packs in the shoe", values: upTo(options.joint_cut ? 4 : 1, 8) },
    penetration: {
      label: "New shoe after",
      values: [50, 65, 75, 85],
      say: (it) => `${it}% is dealt`,
    },
    natural_pays: oneOf("A natural pays", { "3:2": "3 to 2", "6:5": "6 to 5", "1:1": "1 to 1" }),
    dealer_hits_soft_17: whether("On a soft 17 the dealer", "Hits", "Stands"),
    hole_card: whether("Dealer's second card", "Dealt at once", "After the players"),
    double_on: oneOf("Double down on", {
      any: "Any two cards",
      "9-11": "9 to 11",
      "10-11": "10 or 11",
    }),
    double_after_split: whether("Double after a split"),
    max_hands: {
      label: "Splitting pairs",
      values: upTo(1, 4),
      say: (it) => (it > 1 ? `Up to ${it} hands` : "Not allowed"),
    },
    resplit_aces: whether("Split aces again"),
    hit_split_aces: whether("Hit split aces"),
    surrender: oneOf("Surrender", { none: "Not allowed", late: "Allowed" }),
    insurance: whether("Insurance", "Offered", "Not offered"),
    round_down: whether("Odd stakes", "Allowed, and rounded down", "Not allowed"),
    shuffle_every_round: whether("Shuffle", "Every round", "When the pack runs low"),
    auto_cut: whether("Who cuts", "The table", "A player"),
    joint_cut: whether("Everyone's browser helps to cut"),
    signed_moves: whether("Browsers sign their moves"),
    next_round_seconds: { label: "Pause between rounds", values: [1, 3, 5, 10], say: duration },
    unseat_after_seconds: {
      label: "Keep an idle seat for",
      values: [120, 600, 1800],
      say: duration,
    },
    idle_close_seconds: {
      label: "Close an idle table after",
      values: [3600, 86_400],
      say: duration,
    },
  };
}

/** @param {{ options: Options, bots: number }} table What a player would ask before sitting down. */
export function tableFacts({ options, bots }) {
  return [
    `Stakes ${chips(options.min_stake)} to ${chips(options.max_stake)}`,
    options.decision_seconds && `${duration(options.decision_seconds)} to decide`,
    options.max_rounds && count(options.max_rounds, "round"),
    bots && count(bots, "bot"),
  ].flatMap((fact) => fact || []);
}
