// Numbers, cards and the server's own terms, as words. Nothing in `words/` decides anything: it
// explains what the server decided.

/** @type {Record<string, string>} */
const RANKS = { A: "ace", T: "10", J: "jack", Q: "queen", K: "king" };
/** @type {Record<string, string>} */
const SUITS = { C: "clubs", D: "diamonds", H: "hearts", S: "spades" };

/** @type {Record<string, string>} */
const ACTIONS = {
  sell_bank: "Sell the bank",
  keep_bank: "Keep the bank",
  double: "Double every stake",
  start: "Start the game",
  sit_in: "Sit back in",
};

/** @param {string} name Whatever a later server adds still gets a readable label. */
export const spelled = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

/** @param {number} amount */
export const chips = (amount) => amount.toLocaleString("en").replace("-", "−");

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} amount In the few characters that fit on a chip. */
export const tinyChips = (amount) => COMPACT.format(amount);

/** @param {number} amount Exact, unless that is too long for a seat. */
export const briefChips = (amount) => (amount < 100_000 ? chips(amount) : tinyChips(amount));

/** @param {number} amount */
export const signed = (amount) => (amount > 0 ? "+" : "") + chips(amount);

/** @param {string} type */
export const actionLabel = (type) => ACTIONS[type] ?? spelled(type);

/** @param {number} place From 1 to 20. */
export const ordinal = (place) => place + (["", "st", "nd", "rd"][place] ?? "th");

/** @param {(string | false | 0 | null | undefined)[]} parts */
export const sentences = (...parts) => parts.filter(Boolean).join(" ");

/**
 * @param {number} number
 * @param {string} noun
 */
export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {string | null} card */
export function cardName(card) {
  return card ? `${RANKS[card[0]] ?? card[0]} of ${SUITS[card[1]]}` : "a face-down card";
}

/** @param {number} net */
export function gainWords(net) {
  return net ? `you ${net > 0 ? "won" : "lost"} ${chips(Math.abs(net))}` : "you broke even";
}
