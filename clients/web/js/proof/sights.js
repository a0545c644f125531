// The cards and results that a view put on screen, and their comparison with the log's.

import { must } from "./faults.js";

/** @typedef {[cards: (string | null)[], outcome: string | null, net: number | null]} SeenBet */

/**
 * @typedef {object} Sight
 * @property {number} seq
 * @property {number} round
 * @property {Record<string, SeenBet>} bets By `SEAT/HAND`, or `SEAT/insurance`.
 */

/**
 * @param {View} view
 * @returns {Sight}
 */
export function sightOf({ seq, round, seats, dealer }) {
  /** @type {Sight["bets"]} */
  const bets = {};
  const house = { seat: 0, hands: dealer ? [dealer] : [], insurance: null };
  for (const { seat, hands, insurance } of [house, ...seats]) {
    for (const [number, { cards, outcome, net }] of hands.entries())
      if (cards.length || outcome) bets[`${seat}/${number}`] = [cards, outcome, net];
    if (insurance) bets[`${seat}/insurance`] = [[], null, insurance.net];
  }
  return { seq, round, bets };
}

/**
 * Whether a later sight shows all that an earlier one did, so that only the later need be kept.
 * @param {Sight} later
 * @param {Sight} earlier
 */
export function covers(later, earlier) {
  /** @type {(was: unknown, is: unknown) => boolean} */
  const stays = (was, is) => was === null || was === is;
  const shown = Object.entries(earlier.bets).every(([place, [cards, outcome, net]]) => {
    const now = later.bets[place];
    const sameCards = now && cards.every((card, index) => stays(card, now[0][index]));
    return sameCards && stays(outcome, now[1]) && stays(net, now[2]);
  });
  return later.round === earlier.round && later.seq >= earlier.seq && shown;
}

export class Screen {
  /** @type {[{ card: string | null }, string][]} Face-down cards, and what their holder was shown. */
  #peeked = [];

  /** @param {import("./hands.js").Hands} hands */
  constructor(hands) {
    this.hands = hands;
  }

  /** @param {Sight} sight One of the moment that the hands have reached. */
  compare({ bets }) {
    const logged = this.#logged();
    for (const place of new Set([...Object.keys(bets), ...logged.keys()])) {
      const [cards, outcome, net] = bets[place] ?? [[], null, null];
      const hand = logged.get(place) ?? { cards: [] };
      const whose = place.startsWith("0/") ? "the dealer" : `seat ${place.split("/")[0]}`;
      const faces = hand.cards.map(({ card }, index) => card ?? cards[index]);
      must(
        JSON.stringify(cards) === JSON.stringify(faces) && cards.length === faces.length,
        `the screen showed ${listed(cards)} for ${whose}, but the log has ${listed(faces)}.`,
      );
      const same = outcome === (hand.outcome ?? null) && net === (hand.net ?? null);
      must(same, `the screen showed a result for ${whose} that is not the log's.`);
      for (const [index, seen] of cards.entries())
        if (seen && !hand.cards[index].card) this.#peeked.push([hand.cards[index], seen]);
    }
  }

  /** Check the cards that were face down on screen, and have since been turned up. */
  recheck() {
    for (const [{ card }, seen] of this.#peeked)
      must(
        !card || card === seen,
        `the screen showed this card as ${seen}, but the log has ${card}.`,
      );
    this.#peeked = this.#peeked.filter(([{ card }]) => !card);
  }

  #logged() {
    /** @type {Map<string, import("./hands.js").Hand>} */
    const logged = new Map();
    for (const [seat, hands] of this.hands.seats)
      for (const [number, hand] of hands.entries()) logged.set(`${seat}/${number}`, hand);
    for (const [seat, { net }] of this.hands.insurances)
      logged.set(`${seat}/insurance`, { cards: [], net });
    return logged;
  }
}

/** @param {(string | null)[]} cards */
function listed(cards) {
  return cards.map((card) => card ?? "a hidden card").join(", ") || "no card";
}
