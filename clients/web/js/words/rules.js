// A table's rules, told from its options.

import { chips, count, sentences, spelled } from "./plain.js";

/** @typedef {{ game: string, options: Options }} Game A view, or a room. */

/** @type {Record<string, string>} */
const BONUSES = {
  always:
    "Five cards without going over win double, six four times, and so on. Three sevens win double.",
  winning_hands:
    "A winning hand of five cards wins double, of six four times, and so on. So do three sevens, double.",
};

/** @param {{ game: string }} view */
export const isCasino = ({ game }) => game === "permanent_bank";

/** @param {string} game */
export function gameName(game) {
  const names = { permanent_bank: "The casino game", rotating_bank: "The private game" };
  return /** @type {Record<string, string>} */ (names)[game] ?? spelled(game);
}

/** @param {Game} room */
export function gameSummary(room) {
  if (!isCasino(room))
    return "The old parlour game. One of the players holds the bank, and a natural wins it from them.";
  return sentences(
    "Blackjack against the house.",
    room.options.joint_cut && "Your browser helps to cut each shoe, and checks every round.",
  );
}

/** @param {Game} view */
export function naturalPays(view) {
  return isCasino(view) ? `pays ${view.options.natural_pays?.replace(":", " to ")}` : "pays double";
}

/** @param {Game} view The two lines that are printed on a casino table. */
export function feltWords(view) {
  const dealer = view.options.dealer_hits_soft_17 ? "hits a soft 17" : "stands on every 17";
  return [`A natural ${naturalPays(view)}`, `The dealer ${dealer}`];
}

/** @param {View} view An intermission also runs when nobody is left to play, or play is paused. */
export function roundIsComing({ next_round_at, status, seats }) {
  const player = seats.some((seat) => seat.status === "in_play" && !seat.bot);
  return Boolean(next_round_at) && status === "playing" && player;
}

/** @param {Game} view Nothing at a table with no bonuses. */
export const bonusWords = ({ options }) => BONUSES[options.bonus ?? ""];

/** @param {Game} view */
export function rulesOf(view) {
  const lines = [
    "Get closer to 21 than the bank does, without going over. Pictures count 10, and an ace 1 or 11.",
    `A natural is 21 in the first two cards, and ${naturalPays(view)}.`,
    ...(isCasino(view) ? casinoRules(view) : privateRules(view)),
    creditWords(view.options),
    view.options.decision_seconds &&
      `You have ${count(view.options.decision_seconds, "second")} for each decision, and then the table makes it for you. Miss a whole round, and you are sat out.`,
  ];
  return lines.filter((line) => typeof line === "string");
}

/** @param {Options} options */
export function creditWords({ credit_limit }) {
  if (credit_limit === 0) return "Nobody can lose more than they have at the table.";
  const limit = credit_limit ? `down to ${chips(-credit_limit)}` : "with no limit";
  return `This table lets you play on in debt, ${limit}. The ledger says who pays whom.`;
}

/** @param {Game} view */
function privateRules(view) {
  return [
    "One player is the banker, and wins ties. The banker's natural takes double from everyone.",
    "You stake after seeing your first card. The banker may then double every stake, and you may redouble yours.",
    bonusWords(view),
    `A natural wins you the bank${view.options.bank_sale ? ", which you may then sell" : ""}.`,
    "The server knows every card, so a host who holds a seat can still know the cards.",
  ];
}

/** @param {Game} view */
function casinoRules({ options }) {
  return [
    `The dealer draws to 17, and ${options.dealer_hits_soft_17 ? "hits" : "stands on"} a soft 17. A tie keeps your stake.`,
    `You may double down on ${options.double_on === "any" ? "any two cards" : `two cards that make ${options.double_on?.replace("-", " to ")}`}.`,
    (options.max_hands ?? 0) > 1 &&
      `You may split a pair, into at most ${options.max_hands} hands.`,
    options.surrender === "late" && "You may surrender two cards, and lose half the stake.",
    options.insurance && "Against an ace you may insure for half your stake. It pays 2 to 1.",
    options.round_down && "Any fraction of a chip goes to the house.",
  ];
}
