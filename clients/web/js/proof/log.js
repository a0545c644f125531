// Checking a whole log, and that it has what this browser saw and sent.

import { Causes } from "./causes.js";
import { Chain } from "./chain.js";
import { Chips } from "./chips.js";
import { OwnCuts } from "./cuts.js";
import { Endings } from "./endings.js";
import { atEvent, cutShort, Faults, must, tooNew, Unreadable } from "./faults.js";
import { checkForm, WORDS } from "./forms.js";
import { Hands } from "./hands.js";
import { Marks } from "./marks.js";
import { OwnMoves } from "./moves.js";
import { Packs } from "./packs.js";
import { readLog } from "./reading.js";
import { keyId, parseReceipt, signerOf, whyNoSignatures } from "./receipts.js";
import { Seats } from "./seats.js";
import { Shares } from "./shares.js";
import { Screen } from "./sights.js";

const GAMES = WORDS.table_created[1].split(" ");
const RULES_VERSIONS = [1, 2];
const OPTIONS_OF_VERSION_2 = [
  "max_rounds",
  "unseat_after_seconds",
  "round_down",
  "joint_cut",
  "wallet",
];

/** @typedef {import("../fair/evidence.js").Kept & { tableId: string, keys: string[], player?: string }} Evidence */
/** @typedef {Awaited<ReturnType<typeof checkLog>>} Findings */

/** The log is truly signed, but with a key that the player has not accepted. */
export class NewKey extends Unreadable {
  /** @param {string} key */
  constructor(key) {
    const detail = `The log is signed with the key ${keyId(key)}, which this browser does not trust.`;
    super("The signing key has changed", detail);
    this.key = key;
  }
}

/**
 * Throws a Fault if anything is wrong, or Unreadable if there is no log to judge.
 * @param {string} text
 * @param {Evidence} evidence
 */
export async function checkLog(text, evidence) {
  const { events, signature } = readLog(text);
  const [chain, cuts] = [new Chain(evidence.tableId), new OwnCuts(evidence.cuts)];
  const receipts = [...evidence.disputed, ...evidence.receipts];
  // A false event ends the audit, but a player should still learn that history was rewritten.
  const faults = new Faults();
  /** @type {Audit | undefined} */
  let audit;
  /** @param {LogEvent} event */
  const examine = (event) => {
    checkForm(event);
    if (event.type === "table_created") audit = new Audit(event.data, evidence);
    return audit?.follow(event);
  };
  const key = await faults.note(async () => {
    for (const event of events) {
      const seq = chain.hashes.length;
      if (seq === 1) await atEvent(seq, () => checkVersion(event));
      await atEvent(seq, () => chain.follow(event));
      if (!faults.found.length) await faults.note(() => atEvent(seq, () => examine(event)));
      await atEvent(seq, () => cuts.follow(event));
    }
    await faults.note(() => cuts.finish());
    return checkSignatures(chain.hashes, signature, receipts, evidence);
  });
  must(audit && !faults.found.length, [...new Set(faults.found)].join(" "));
  const counts = { events: chain.hashes.length - 1, receipts: receipts.length };
  return { ...audit.finish(), ...counts, cuts: cuts.logged, lostCuts: cuts.lost, key };
}

/** Every check that follows the events, in one pass. */
class Audit {
  /**
   * @param {Schemas["TableCreatedData"]} created
   * @param {Evidence} evidence
   */
  constructor({ options, rules_version, sandbox }, evidence) {
    const later = OPTIONS_OF_VERSION_2.some((name) => name in options);
    must(rules_version >= 2 || !later, "its version of the rules lacks one of its options.");
    if (rules_version >= 2 && !later) throw tooNew("an option");
    must(sandbox || !options.stacked_packs.length, "only a sandbox may stack a pack.");
    const { player, moves, since, sights } = evidence;
    const hands = new Hands();
    this.evidence = evidence;
    this.seats = new Seats(options);
    this.packs = new Packs(options, 1);
    this.marks = new Marks(options, player);
    this.followers = [
      ...[new Causes(), this.seats, new Shares(options), this.packs, hands],
      ...[new Chips(options, this.seats), new Endings(options), this.marks],
    ];
    this.screen = new Screen(hands);
    this.sightSeqs = new Set(sights.map(({ seq }) => seq));
    this.own = new OwnMoves(
      moves.filter((move) => move.player === player),
      since ?? 0,
    );
    this.playerSat = false;
  }

  /** @param {LogEvent} event */
  async follow(event) {
    const { player, sights } = this.evidence;
    for (const follower of this.followers) await follower.follow(event);
    this.playerSat ||= event.type === "seat_taken" && event.data.player_id === player;
    if (player) this.own.follow(event, (seat) => this.seats.taken.get(seat)?.player_id === player);
    if (event.type === "card_shown") this.screen.recheck();
    if (!this.sightSeqs.has(event.seq)) return;
    for (const sight of sights) if (sight.seq === event.seq) this.screen.compare(sight);
  }

  finish() {
    const { player, sights } = this.evidence;
    must(
      !player || this.playerSat,
      "This browser was shown your seat, but the log never seats you.",
    );
    this.marks.finish();
    const { found: marks, joint, played } = this.marks;
    const packs = [...this.packs.all.values()];
    return {
      ...this.packs.tally(),
      jointCuts: packs.filter(({ cut }) => cut?.seat === 0).length,
      roundsSeen: new Set(sights.map(({ round }) => round)).size,
      moves: this.own.matched,
      unsent: this.own.unsent,
      // A cut that has a position is among the lost cuts.
      dropped: this.own.dropped().filter(({ position }) => !position),
      marks,
      joint,
      rounds: player ? { played, protected: this.marks.protected } : null,
    };
  }
}

/** @param {LogEvent} event The first. This comes before its form, which a later version may change. */
function checkVersion({ type, data }) {
  if (type !== "table_created" || typeof data.game !== "string") return;
  if (!GAMES.includes(data.game)) throw tooNew("a game");
  if (Number.isInteger(data.rules_version) && !RULES_VERSIONS.includes(data.rules_version))
    throw tooNew(`version ${data.rules_version} of the rules`);
}

/**
 * @param {string[]} hashes By seq.
 * @param {{ receipt: string, key: string } | null} signature
 * @param {string[]} receipts Kept from before the download began, so the log must reach them all.
 * @param {Evidence} evidence
 * @returns {Promise<string | undefined>} The pinned key that signed it, if this page can tell.
 */
async function checkSignatures(hashes, signature, receipts, { keys, tableId, sights }) {
  const [last, heads] = [hashes.length - 1, receipts.map(parseReceipt)];
  for (const { seq, hash } of heads.filter(({ seq }) => seq <= last))
    must(
      hashes[seq] === hash,
      `This browser was shown an event ${seq} that is not the one in the log.`,
    );
  if (!signature) throw cutShort(`It stops after event ${last}, before the server's signature.`);
  const { seq, hash } = parseReceipt(signature.receipt);
  must(seq === last && hash === hashes[last], "The signature is not for the log's last event.");
  const furthest = Math.max(...[...heads, ...sights].map(({ seq }) => seq));
  must(
    furthest <= last,
    `This browser was shown an event ${furthest}, but the log stops at ${last}.`,
  );
  if (whyNoSignatures) return;
  const key = await signerOf([...keys, signature.key], tableId, signature.receipt);
  must(key, "The log's signature is false.");
  if (keys.includes(key)) return key;
  throw new NewKey(key);
}
