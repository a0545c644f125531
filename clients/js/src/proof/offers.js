// The answers that a prompt must offer. A view is not signed, so a house could otherwise leave out
// a winning double, or lower the most that may be staked.

import { countOf, pips } from "./cards.js";

const MOST_CHIPS = 10 ** 12;
const HANDS_PER_DECK = 9;

/** @typedef {import("./table.js").Table} Table */

/**
 * @param {Table} table
 * @param {import("./table.js").Prompt} prompt
 * @param {string[]} cards Of the hand that it is about, with any that is face down.
 * @returns {Offer[]}
 */
export function offersDue(table, { kind, seat, hand, offers }, cards) {
  const { options, facts } = table;
  const casino = table.created.game === "permanent_bank";
  switch (kind) {
    case "cut":
      if (table.stakes.get(seat)?.pledge) return plain("cut");
      return [{ type: "cut", min: 1, max: (facts.pack?.remaining ?? 0) - 1 }];
    case "deal":
      return table.bankForSale && options.bank_sale ? plain("deal", "sell_bank") : plain("deal");
    case "stake":
      return casino ? casinoStake(table, seat) : privateStake(table, seat);
    case "double":
    case "redouble":
      return plain(kind, "pass");
    case "insurance":
      return plain("insure", "pass");
    case "hand":
      if (offers) return plain(.../** @type {Offer["type"][]} */ (offers));
      if (casino) return plain(...casinoMoves(table, seat, hand ?? 0, cards));
      return countOf(cards).hard === 21 ? plain("stand") : plain("hit", "stand");
    case "bid": {
      const max = Math.min(table.cover(seat) - options.min_stake, MOST_CHIPS);
      return [{ type: "bid", min: 1, max }, { type: "pass" }];
    }
    case "accept_bid":
      return [{ type: "accept_bid", bids: standingBids(table) }, { type: "keep_bank" }];
  }
}

/** @param {Table} table */
export function standingBids({ bids }) {
  return [...bids].sort(([a], [b]) => a - b).map(([seat, amount]) => ({ seat, amount }));
}

/** @param {Offer["type"][]} types */
function plain(...types) {
  return types.map((type) => ({ type }));
}

/** @type {(table: Table, seat: number) => Offer[]} */
function casinoStake(table, seat) {
  const { min_stake, max_stake, natural_pays, insurance, surrender, round_down } = table.options;
  const odds = Number(natural_pays?.split(":")[1]);
  const halves = insurance || surrender === "late";
  const step = round_down ? 1 : halves && odds % 2 ? 2 * odds : odds;
  const most = Math.min(max_stake, table.cover(seat));
  return [{ type: "stake", min: min_stake, max: most - (most % step), step }, { type: "pass" }];
}

/** @type {(table: Table, seat: number) => Offer[]} */
function privateStake(table, seat) {
  const { min_stake, max_stake } = table.options;
  const share = Math.floor(table.cover(table.facts.banker ?? 0) / (table.roundSeats.length - 1));
  const max = Math.min(max_stake, table.cover(seat), Math.max(share, min_stake));
  return [{ type: "stake", min: min_stake, max, step: 1 }];
}

/**
 * Only a joint cut logs these.
 * @param {Pick<Table, "options" | "hands" | "cover">} table
 * @param {number} seat
 * @param {number} number
 * @param {string[]} cards
 * @returns {Offer["type"][]}
 */
export function casinoMoves(table, seat, number, cards) {
  const { options } = table;
  const hands = table.hands.seats.get(seat) ?? [];
  const open = [...hands, table.hands.insurances.get(seat)].filter((it) => it?.net === undefined);
  const atRisk = open.reduce((sum, bet) => sum + (bet?.stake ?? 0), 0);
  const mayAdd = cards.length === 2 && atRisk + (hands[number].stake ?? 0) <= table.cover(seat);
  const [split, { total }] = [hands.length > 1, countOf(cards)];
  const splitAce = split && pips(cards[0]) === 1;
  const [least, most] = options.double_on === "any" ? [0, 20] : `${options.double_on}`.split("-");
  // The dealer's hand is not counted.
  const handsOut = [...table.hands.seats.values()].flat().length - 1;
  const hit = !splitAce || options.hit_split_aces;
  const doubles = total >= Number(least) && total <= Number(most);
  const allowed = {
    hit,
    stand: true,
    double_down: mayAdd && hit && doubles && (!split || options.double_after_split),
    split:
      mayAdd &&
      pips(cards[0]) === pips(cards[1]) &&
      hands.length < (options.max_hands ?? 0) &&
      (!splitAce || options.resplit_aces) &&
      handsOut < HANDS_PER_DECK * (options.decks ?? 0),
    surrender: cards.length === 2 && !split && options.surrender === "late",
  };
  return /** @type {(keyof typeof allowed)[]} */ (Object.keys(allowed)).filter((it) => allowed[it]);
}
