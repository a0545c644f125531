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
