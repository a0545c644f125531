// One player's wins and losses, with marked and protected rounds apart, and the test of luck.

// Small, because a player verifies again and again, and each time is another chance.
const TOO_UNLIKELY = 1e-5;
// After one of these, the cards alone did not decide the round.
const INTERRUPTIONS = ["default", "voided", "unfinished"];

export class Results {
  protected = { rounds: 0, wins: 0, losses: 0, net: 0 };
  marked = { rounds: 0, wins: 0, losses: 0, net: 0 };
  #counts = { withheld: 0, withheld_lost: 0, others: 0, others_lost: 0 };

  /** @param {import("./marks.js").Round} round One that the player played. */
  add({ isProtected, marks, net, gaveShare, hasCards }) {
    if (isProtected || marks.size) {
      const group = isProtected ? this.protected : this.marked;
      group.rounds++;
      group.wins += Number(net > 0);
      group.losses += Number(net < 0);
      group.net += net;
    }
    if (gaveShare && hasCards) this.#count(net < 0, isProtected ? new Set() : marks);
  }

  luck() {
    return { ...this.#counts, beyond_luck: chance(this.#counts) < TOO_UNLIKELY };
  }

  /**
   * A share is withheld before any card is dealt, so at an honest table that decides nothing.
   * @param {boolean} lost
   * @param {Set<string>} marks
   */
  #count(lost, marks) {
    // An interrupted round counts in the house's favour, so that absence cannot accuse it.
    const interrupted = INTERRUPTIONS.some((kind) => marks.has(kind));
    if (marks.has("share_withheld")) {
      this.#counts.withheld++;
      this.#counts.withheld_lost += Number(lost && !interrupted);
    } else {
      this.#counts.others++;
      this.#counts.others_lost += Number(lost || interrupted);
    }
  }
}

/**
 * How often luck puts at least this many of the losses in the first group: Fisher's test.
 * @param {{ withheld: number, withheld_lost: number, others: number, others_lost: number }} counts
 */
export function chance({ withheld, withheld_lost, others, others_lost }) {
  const [rounds, lost] = [withheld + others, withheld_lost + others_lost];
  const logFactorial = [0];
  for (let n = 1; n <= rounds; n++) logFactorial.push(logFactorial[n - 1] + Math.log(n));
  /** @type {(among: number, chosen: number) => number} */
  const logWays = (among, chosen) =>
    logFactorial[among] - logFactorial[chosen] - logFactorial[among - chosen];
  let sum = 0;
  for (let count = withheld_lost; count <= Math.min(withheld, lost); count++) {
    const ways = logWays(lost, count) + logWays(rounds - lost, withheld - count);
    sum += Math.exp(ways - logWays(rounds, withheld));
  }
  return sum;
}
