// Adding up cards.

/** @param {string} card An ace counts 1. */
export function pips(card) {
  return "A23456789".indexOf(card[0]) + 1 || 10;
}

/** @param {string[]} cards */
export function countOf(cards) {
  const hard = cards.reduce((sum, card) => sum + pips(card), 0);
  const soft = hard <= 11 && cards.some((card) => pips(card) === 1);
  return { hard, soft, total: soft ? hard + 10 : hard };
}

/** @param {(string | null)[]} cards Whether they are just an ace and a ten-count card, both known. */
export function isNatural(cards) {
  const [first, second] = cards;
  return Boolean(cards.length === 2 && first && second && countOf([first, second]).total === 21);
}
