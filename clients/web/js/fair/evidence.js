// What this browser keeps of one table to hold the server to: what it was shown, and what it sent.

import { covers, sightOf } from "../proof/sights.js";
import { load, namesAfter, newest, save } from "../storage.js";

const PREFIX = "vingtun-evidence:";
const TRAIL_PREFIX = "vingtun-events:";

// Together about 400 KB for a table, and browsers allow 5 MB.
export const MOST = { tables: 8, receipts: 50, moves: 600, cuts: 300, sights: 300, events: 400 };

/**
 * @typedef {object} Kept
 * @property {string[]} receipts Those that no later one is known to cover.
 * @property {string[]} disputed Receipts that the server has since contradicted.
 * @property {Record<string, OwnCut>} cuts By `SHUFFLE:COMMITMENT`, or in older data by shuffle.
 * @property {import("../proof/moves.js").Move[]} moves
 * @property {number} [since] The seq up to which `moves` may lack some.
 * @property {import("../proof/sights.js").Sight[]} sights
 */

/**
 * @typedef {object} Trail Events that have been hashed, and the head that they lead up to.
 * @property {number} seq
 * @property {string} hash
 * @property {LogEvent[]} events
 */

export class Evidence {
  /** @param {import("../session.js").Session} session */
  constructor(session) {
    this.session = session;
    this.key = PREFIX + session.tableId;
    this.trailKey = TRAIL_PREFIX + session.tableId;
  }

  /** @returns {Kept} */
  get kept() {
    const blank = { receipts: [], disputed: [], cuts: {}, moves: [], sights: [] };
    return { ...blank, ...(load(this.key) ?? this.session.olderEvidence) };
  }

  /** @param {(kept: Kept) => void} alter */
  change(alter) {
    const { kept } = this;
    alter(kept);
    if (!localStorage.getItem(this.key)) makeRoom();
    save(this.key, { ...bounded(kept), usedAt: Date.now() });
  }

  /** @returns {Trail | null} */
  get trail() {
    return load(this.trailKey);
  }

  /** @param {Trail} trail */
  keepTrail(trail) {
    save(this.trailKey, { ...trail, events: trail.events.slice(-MOST.events) });
  }

  /** @param {View} view */
  keepSight(view) {
    const sight = sightOf(view);
    this.change((kept) => {
      // The first release kept receipts, but not moves.
      kept.since ??= kept.receipts.length ? view.seq : 0;
      if (!Object.keys(sight.bets).length) return;
      kept.sights = [...kept.sights.filter((earlier) => !covers(sight, earlier)), sight];
    });
  }

  /** @param {string} head `SEQ:HASH`. It is kept with its signature, if that was seen. */
  dispute(head) {
    this.change((kept) => {
      const receipt = kept.receipts.find((each) => each.startsWith(head)) ?? head;
      kept.receipts = kept.receipts.filter((each) => each !== receipt);
      if (!kept.disputed.some((each) => each.startsWith(head))) kept.disputed.push(receipt);
    });
  }
}

/** @param {Kept} kept */
function bounded({ receipts, disputed, cuts, moves, since, sights }) {
  const forgotten = moves.length > MOST.moves;
  const latest = moves.slice(-MOST.moves);
  return {
    receipts: [...new Set(receipts)].slice(-MOST.receipts),
    // The first, so that a server cannot push out the proof against it.
    disputed: disputed.slice(0, MOST.receipts),
    cuts: newest(cuts, MOST.cuts),
    moves: latest,
    since: forgotten ? latest[0].seq : since,
    sights: sights.slice(-MOST.sights),
  };
}

/** Forget the tables least worth keeping: watched before played, played before disputed, then oldest. */
function makeRoom() {
  const tables = namesAfter(PREFIX).map((id) => {
    const { disputed, moves, usedAt } = load(PREFIX + id);
    return { id, usedAt, worth: disputed.length ? 2 : Math.sign(moves.length) };
  });
  tables.sort((a, b) => b.worth - a.worth || b.usedAt - a.usedAt);
  for (const { id } of tables.slice(MOST.tables - 1))
    for (const prefix of [PREFIX, TRAIL_PREFIX]) localStorage.removeItem(prefix + id);
}
