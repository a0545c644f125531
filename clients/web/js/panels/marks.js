// A report's marks, in words.

import { nameInText } from "../words/names.js";

/** @typedef {Schemas["Mark"]} Mark */

/** @type {Record<Mark["kind"], (who: string, whose: (thing: string) => string) => string>} */
const MARKS = {
  default: (who) => `the table answered for ${who}, as it does after a time-out`,
  voided: () => "the operator voided the round",
  pack_retired: () => "the operator threw away the pack",
  token_reissued: (who) => `the operator took a new token for ${who}`,
  share_withheld: (_, whose) => `${whose("share")} was not opened`,
  unfinished: () =>
    "the log stops before the round's end. A longer log answers that, so verify again after it",
  no_own_entropy: () => "the shuffle had no random number of yours",
  key_changed: (_, whose) => `${whose("key")} changed in mid-round, as on a change of device`,
  other_key: () => "a move is logged as yours, and was not from this browser",
};

/**
 * @param {Mark} mark
 * @param {string} [who] By default, its seat.
 */
export function markWords({ kind, seat }, who = `seat ${seat}`) {
  return MARKS[kind](who, (thing) => (who === "you" ? `your ${thing}` : `the ${thing} of ${who}`));
}

/**
 * One line for all the marks that would read alike.
 * @param {LogReport} report
 * @param {SeatView[]} seats Where to find names. A mark's seat may since have changed hands.
 */
export function markLines({ marks, mark_players, player_id }, seats) {
  /** @type {Map<string, number[]>} */
  const rounds = new Map();
  for (const [index, mark] of (marks?.first ?? []).entries()) {
    const player = mark_players[index];
    const seated = seats.find((each) => each.player_id === player);
    const who = player && player === player_id ? "you" : seated && nameInText(seated, seats);
    const words = markWords(mark, who);
    rounds.set(words, [...(rounds.get(words) ?? []), mark.round]);
  }
  return [...rounds].map(([words, numbers]) => `${roundWords(numbers)}: ${words}.`);
}

/** @param {number[]} numbers In order, and once for each mark. */
function roundWords(numbers) {
  const all = new Set(numbers);
  const spans = [...all].flatMap((first) => {
    if (all.has(first - 1)) return [];
    let last = first;
    while (all.has(last + 1)) last++;
    return last > first ? `${first} to ${last}` : `${first}`;
  });
  const times = numbers.length > all.size ? ` (${numbers.length} times)` : "";
  return `${all.size > 1 ? "Rounds" : "Round"} ${spans.join(", ")}${times}`;
}
