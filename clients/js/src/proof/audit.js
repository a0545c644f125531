// Every check that follows a log's events, in one pass, and what they count.

import { Casino } from "./casino.js";
import { Causes } from "./causes.js";
import { Chips } from "./chips.js";
import { Endings } from "./endings.js";
import { atEvent, must, tooNew } from "./faults.js";
import { WORDS } from "./forms.js";
import { Hands } from "./hands.js";
import { Marks } from "./marks.js";
import { Packs } from "./packs.js";
import { PrivateGame } from "./private-game.js";
import { Seats } from "./seats.js";
import { Shares } from "./shares.js";
import { Signatures } from "./signatures.js";

const GAMES = WORDS.table_created[1].split(" ");
const LATEST_RULES = 3;
/** The version of the rules that added each option. */
const SINCE = {
  max_rounds: 2,
  unseat_after_seconds: 2,
  round_down: 2,
  joint_cut: 2,
  wallet: 2,
  signed_moves: 3,
};

/** @param {LogEvent} event The first. This comes before its form, which a later version may change. */
export function checkVersion({ type, data }) {
  if (type !== "table_created" || typeof data.game !== "string") return;
  if (!GAMES.includes(data.game)) throw tooNew("a game");
  if (data.rules_version > LATEST_RULES) throw tooNew("a version of the rules");
}

/** @typedef {{ options: Options, seats: Seats, hands: Hands, chips: Chips }} Counts */

export class Audit {
  /**
   * @param {Schemas["TableCreatedData"]} created
   * @param {string | undefined} player
   * @param {string[]} playerKeys
   * @param {boolean} whole Whether it will be given every event, or only a round's.
   */
  constructor(created, player, playerKeys, whole = true) {
    const options = /** @type {Options} */ (created.options);
    const versions = Object.entries(SINCE).map(([name, since]) => (name in options ? since : 1));
    const needed = Math.max(...versions);
    must(created.rules_version >= needed, "its version of the rules lacks one of its options.");
    if (created.rules_version > needed) throw tooNew("an option");
    must(created.sandbox || !options.stacked_packs.length, "only a sandbox may stack a pack.");
    const seats = new Seats(options);
    const counts = { options, seats, hands: new Hands(), chips: new Chips(options, seats, whole) };
    const Game = created.game === "permanent_bank" ? Casino : PrivateGame;
    this.created = created;
    this.options = options;
    this.seats = seats;
    this.packs = new Packs(options, whole ? 1 : undefined);
    this.signatures = new Signatures(options);
    this.marks = new Marks(options, player, playerKeys);
    /** @type {[import("./faults.js").Check, { follow(event: LogEvent): unknown }][]} */
    this.followers = [
      ["conduct", new Causes(whole)],
      ["rules", seats],
      ["rules", this.signatures],
      ["cards", new Shares(options)],
      ["cards", this.packs],
      ["chips", new Game(counts)],
      ["rules", counts.hands],
      ["chips", counts.chips],
      ["rules", new Endings(options, whole)],
      ["rules", this.marks],
    ];
  }

  /** @param {LogEvent} event */
  async follow(event) {
    for (const [check, follower] of this.followers)
      await atEvent(event.seq, check, () => follower.follow(event));
  }

  /**
   * The parts of the report on a log that has no fault.
   * @param {boolean} stopsShort Of a receipt.
   */
  figures(stopsShort) {
    const { marks, packs, signatures } = this;
    marks.finish(stopsShort);
    const { results } = marks;
    const own = marks.wasSeated && {
      player_id: marks.player,
      rounds_played: marks.played,
      rounds_protected: results.protected.rounds,
      protected: results.protected,
      marked: results.marked,
      luck: results.luck(),
      player_keys: marks.ownKeys,
    };
    const counts = { ...packs.tally(), own_cuts: marks.ownCuts, signed_moves: signatures.checked };
    return { marks: marks.tally, mark_players: marks.players, ...own, counts };
  }
}
