// What leaving would cost a player, and how their time at a table ended.

import { chips, count, gainWords, sentences } from "./plain.js";
import { isCasino } from "./rules.js";
import { breakWords, dateWords } from "./troubles.js";

/** @type {Record<string, string>} */
const FAREWELLS = {
  asked: "You have left the table",
  removed: "The operator removed you",
  out_of_play: "You were out of play too long",
};
/** @type {Record<string, string>} A room also removes a lone seat whose player gives no sign. */
const ROOM_FAREWELLS = { ...FAREWELLS, removed: "You were away too long, or were removed" };

const STALLING = "A room also removes a seat whose share is left unopened twice running.";

/**
 * @param {View} view
 * @param {SeatView} own
 */
export function costOfLeaving(view, own) {
  const wallet = view.options.wallet && "Your chips go back to your wallet.";
  if (own.in_round) return sentences(fateOfHand(view, own), "You go when the round ends.", wallet);
  if (own.balance < 0)
    return `You leave now, owing ${chips(-own.balance)}. The debt stays in the ledger.`;
  return sentences(`You leave now, with ${count(own.balance, "chip")}.`, wallet);
}

/**
 * @param {View} view
 * @param {SeatView} own In the round.
 */
function fateOfHand(view, { seat, hands }) {
  if (seat === view.banker)
    return "You hold the bank. The table plays it for you, hitting below 17, and you win or pay whatever it does.";
  const live = hands.filter(({ outcome }) => !outcome);
  const staked = live.reduce((sum, { stake }) => sum + (stake ?? 0), 0);
  if (staked) {
    const stands = live.length > 1 ? "Your hands stand as they are" : "Your hand stands as it is";
    return `${stands}, and your stake of ${chips(staked)} is still won or lost.`;
  }
  if (isCasino(view) || !live.length) return "You have nothing more at stake.";
  return `You have been dealt in, so the table stakes ${chips(view.options.min_stake)} for you, and stands on your first two cards.`;
}

/** @param {boolean} host What comes after a friends' table that has closed. */
export function nextTableWords(host) {
  return host
    ? "“Play again” opens a new table like it. Your friends will need its new link."
    : "To play on together, wait for your friend's new link, or open a table and send yours.";
}

/**
 * @param {View} view
 * @param {import("../table/departure.js").Departure} departure
 */
export function farewellWords(view, { reason, left, net, onBreakUntil, roomClosed }) {
  const closed = view.status === "closed";
  const wallet = view.options.wallet && left?.cashed_out ? ", which went back to your wallet" : "";
  const sum = left?.owes
    ? `You left owing ${count(left.owes, "chip")}.`
    : left && `You left with ${count(left.cashed_out, "chip")}${wallet}.`;
  const farewells = view.room ? ROOM_FAREWELLS : FAREWELLS;
  const result = net !== undefined && `At this table ${gainWords(net)}.`;
  if (onBreakUntil)
    return {
      heading: FAREWELLS.asked,
      help: sentences(breakWords(dateWords(onBreakUntil)), sum, result),
    };
  if (roomClosed) return { heading: "This game is closed for now", help: sentences(sum, result) };
  const ending = view.rounds_left === 0 ? "The match is over" : "The table is closed";
  return {
    heading: farewells[reason ?? ""] ?? (closed ? ending : "You no longer have this seat"),
    help: sentences(
      view.room && view.options.joint_cut && reason === "removed" && STALLING,
      sum,
      result,
      closed && reason && "It has closed.",
    ),
  };
}
