// Each event as a sentence.

import { seatName } from "./names.js";
import { cardName, chips, signed, spelled } from "./plain.js";
import { isCasino, naturalPays } from "./rules.js";

/** @type {Record<string, string>} */
const OUTCOMES = {
  higher: "higher than the bank",
  lower: "lower than the bank",
  tie_to_bank: "ties go to the bank",
  bust: "bust, over 21",
  banker_bust: "the bank went bust",
  banker_natural: "the bank has a natural",
  both_naturals: "the bank has a natural too",
  card_bonus: "bonus for five cards or more",
  three_sevens: "bonus for three sevens",
  push: "a tie, so the stake is kept",
  surrendered: "gave up the hand",
};

/** @type {Record<string, string>} For a seat at a full table. */
const BRIEF_OUTCOMES = {
  tie_to_bank: "lost tie",
  banker_bust: "bank bust",
  banker_natural: "bank's 21",
  both_naturals: "both 21",
  card_bonus: "bonus",
  three_sevens: "sevens",
  push: "tie",
  surrendered: "gave up",
};

/** @type {Record<string, string>} */
const CLOSE_REASONS = {
  max_rounds: "That was the last round of the match",
  operator: "The table is closing",
  chip_limit: "The table has reached its limit of chips, and is closing",
  idle: "Nobody has played for too long, so the table is closing",
};

/** @type {Record<string, string>} */
const LEAVE_REASONS = {
  out_of_play: "has been out of play too long, and is cashed out",
  removed: "is removed by the operator",
};

/** @type {Record<string, string>} */
const BANK_REASONS = {
  jack_of_spades: "has the jack of spades, and takes the bank",
  natural: "takes the bank with that natural",
  sale: "buys the bank",
  succession: "takes over the bank",
};

/**
 * @param {View} view
 * @param {string} outcome
 */
export function outcomeWords(view, outcome) {
  if (outcome === "natural") return `a natural, which ${naturalPays(view)}`;
  const doubled = outcome === "banker_natural" && !isCasino(view);
  return (OUTCOMES[outcome] ?? spelled(outcome)) + (doubled ? ", which takes double" : "");
}

/** @param {string} outcome */
export const briefOutcome = (outcome) => BRIEF_OUTCOMES[outcome] ?? outcome.replaceAll("_", " ");

/**
 * @param {LogEvent} event
 * @param {View} before The table just before it, in which the event's seat is taken.
 * @param {boolean} timedOut Whether the clock made this decision.
 * @returns {string | undefined} Nothing for an event that needs no telling.
 */
export function sentence(event, before, timedOut = false) {
  const who = "seat" in event.data ? seatName(before, event.data.seat) : "";
  const text = tell(event, who, before);
  if (timedOut) return `Out of time: ${text}.`;
  const byDefault = "by_default" in event.data && event.type !== "share_withheld";
  return text && `${text}${byDefault ? ", automatically" : ""}.`;
}

/**
 * @param {LogEvent} event
 * @param {string} who
 * @param {View} before
 */
function tell({ type, data, private: own }, who, before) {
  switch (type) {
    case "seat_taken":
      return `${who} sits down`;
    case "seat_left":
      return `${who} leaves ${data.owes ? `owing ${chips(data.owes)}` : `with ${chips(data.cashed_out)}`}`;
    case "leave_announced":
      // In a room the log has this one reason for a break, a long absence and the operator's order.
      if (before.room && data.reason === "removed") return `${who} is being cashed out`;
      return LEAVE_REASONS[data.reason] && `${who} ${LEAVE_REASONS[data.reason]}`;
    case "seat_sat_out":
      if (data.reason === "absent")
        return `${who} answered nothing for a whole round, and is sat out`;
      return `${who} ${seatIn(before, data.seat)?.in_round ? "will sit out from the next round" : "sits out"}`;
    case "table_paused":
      return "The operator pauses the table, so no new round will open";
    case "table_resumed":
      return "The operator lets play go on";
    case "deadline_extended":
      return `The server was away, so ${who} gets more time`;
    case "pack_retired":
      return data.reason === "exhausted"
        ? "The pack has run out, so the cards in no hand make a new one"
        : undefined;
    case "chips_moved":
      return debtWords(before, data);
    case "seat_sat_in":
      return `${who} is back`;
    case "token_reissued":
      return `The operator is given a new token for ${who}`;
    case "key_set":
      return data.key
        ? `${who} sets the key that signs their moves`
        : `${who} plays on with no key, so their moves are not signed`;
    case "shuffle_committed":
      return `${data.size} cards are shuffled, and the shuffle is locked in`;
    case "share_given":
      return `${who} opens their share of the cut`;
    case "share_withheld":
      return `${who} opens no share, so is not dealt in, and keeps the stake`;
    case "pack_cut":
      return data.seat
        ? `${who} cuts at ${data.position}`
        : `${who} cuts with the mix of the shares`;
    case "card_burned":
      return `The ${cardName(data.card)} is burned: shown, and put out of play`;
    case "card_turned":
      return `${who} turns up the ${cardName(data.card)}`;
    case "card_dealt":
      if (own) return `${who} gets the ${cardName(own.card)}, face down`;
      return `${who} gets ${data.card ? "the " : ""}${cardName(data.card)}`;
    case "card_shown":
      return `${who} shows the ${cardName(data.card)}`;
    case "bank_passed":
      return `${who} ${BANK_REASONS[data.reason]}`;
    case "round_opened":
      return `Round ${data.round} begins`;
    case "round_voided":
      return `The operator voids round ${data.round}: nobody wins or loses, and any chips that were paid go back`;
    case "stake_placed":
      return `${who} stakes ${chips(data.amount)}`;
    case "stakes_doubled":
      return `${who} doubles every stake${cappedWords(before, data.stakes)}`;
    case "stake_redoubled":
    case "hand_doubled":
      return `${who} doubles up to ${chips(data.amount)}`;
    case "seat_passed":
      return `${who} passes`;
    case "hand_hit":
      return `${who} hits`;
    case "hand_stood":
      return `${who} stands`;
    case "hand_surrendered":
      return `${who} surrenders`;
    case "hand_split":
      return `${who} splits`;
    case "insurance_taken":
      return `${who} insures for ${chips(data.amount)}`;
    case "insurance_settled":
      return `${who} ${data.paid > 0 ? "wins" : "loses"} ${chips(Math.abs(data.paid))} on insurance`;
    case "hole_card_checked":
      return "The dealer checks for a natural";
    case "hand_settled":
      return `${who} ${data.paid ? signed(data.paid) : "breaks even"}: ${outcomeWords(before, data.outcome)}${bonusSize(data)}${shortfallWords(data)}`;
    case "sale_opened":
      return `${who} offers the bank for sale`;
    case "bid_placed":
      return `${who} bids ${chips(data.amount)}`;
    case "bid_accepted":
      return `${who} sells the bank to ${seatName(before, data.buyer)} for ${chips(data.amount)}`;
    case "bank_kept":
      return `${who} keeps the bank, so no bid is paid`;
    case "sale_lapsed":
      return "The bank is not sold, so no bid is paid";
    case "close_ordered":
      return CLOSE_REASONS[data.reason];
    case "table_closed":
      return "The table closes";
  }
}

/**
 * @param {View} view
 * @param {number} number
 */
function seatIn({ seats }, number) {
  return seats.find(({ seat }) => seat === number);
}

/**
 * The stakes that a double left at less than twice what they were.
 * @param {View} before
 * @param {Schemas["SeatAmount"][]} stakes
 */
export function cappedStakes(before, stakes) {
  return stakes
    .map(({ seat, amount }) => ({ seat, amount, was: seatIn(before, seat)?.hands[0]?.stake ?? 0 }))
    .filter(({ amount, was }) => amount < 2 * was);
}

/**
 * @param {View} before
 * @param {Schemas["SeatAmount"][]} stakes
 */
function cappedWords(before, stakes) {
  const capped = cappedStakes(before, stakes);
  if (!capped.length) return "";
  const why = "No stake may pass what its player, or their share of the bank, can cover";
  if (capped.filter(({ amount, was }) => amount === was).length === stakes.length)
    return `, but none changes. ${why}`;
  const [{ seat, amount }] = capped;
  const one = `that of ${seatName(before, seat)} stops at ${chips(amount)}`;
  return `, but ${capped.length > 1 ? `${capped.length} stop short` : one}. ${why}`;
}

/** @param {Schemas["HandSettledData"]} result */
function bonusSize({ outcome, owed, stake }) {
  const isBonus = outcome === "card_bonus" || outcome === "three_sevens";
  return isBonus ? `, ${owed === 2 * stake ? "twice" : `${owed / stake} times`} the stake` : "";
}

/** @param {Schemas["HandSettledData"]} result */
function shortfallWords({ owed, paid }) {
  if (owed === paid) return "";
  const [payer, due, given] = [owed > 0 ? "The bank" : "They", Math.abs(owed), Math.abs(paid)];
  return `. ${payer} owed ${chips(due)}, but could cover only ${chips(given)}`;
}

/**
 * The seat that a payment takes into debt, if it does.
 * @param {View} before
 * @param {Schemas["ChipsMovedData"]} payment
 */
export function newDebtor({ seats }, { from, amount }) {
  const payer = seats.find(({ player_id }) => from === `player:${player_id}`);
  return payer && payer.balance >= 0 && payer.balance < amount ? payer : undefined;
}

/**
 * @param {View} before
 * @param {Schemas["ChipsMovedData"]} payment
 */
function debtWords(before, payment) {
  const payer = newDebtor(before, payment);
  return payer && `${seatName(before, payer.seat)} runs out of chips, and goes into debt`;
}
