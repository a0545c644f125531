// Verifying a whole log, against the keys and receipts that a player has kept.

import { Audit, checkVersion } from "./audit.js";
import { Chain } from "./chain.js";
import { whyNoSignatures } from "./ed25519.js";
import { atEvent, cutShort, Fault, notTheHouse, Unreadable } from "./faults.js";
import { checkForm } from "./forms.js";
import { readLog } from "./reading.js";
import { checkGiven, keyId, parseReceipt, signerOf } from "./receipts.js";

const UNFINISHED =
  "A longer log answers the mark `unfinished`, since anyone can get a log that is signed part of the way.";

/**
 * @typedef {import("../../types.js").VerifyOptions & Own} Given
 * @typedef {object} Own What only a seat knows.
 * @property {string} [deviceKey] It stands for `playerKeys` at a table with signed moves.
 * @property {boolean} [fresh] The log was fetched after the receipts, so it must reach them all.
 */

/**
 * @param {string} text
 * @param {Given} given
 * @returns {Promise<LogReport>}
 */
export async function verifyLog(text, given = {}) {
  const verifier = new Verifier(given);
  try {
    await verifier.check(text);
  } catch (error) {
    if (error instanceof Fault) verifier.faults.push(error);
    else if (!(error instanceof Unreadable)) throw error;
    // A log that is false as far as it goes is false, however it ends.
    else if (!verifier.faults.length) return verifier.unreadable(error);
  }
  return verifier.faults.length ? verifier.unsound() : verifier.passed();
}

class Verifier {
  /** @type {Fault[]} A false event ends the audit, but must not hide that history was changed. */
  faults = [];
  /** @type {Audit | undefined} */
  #audit;
  /** @type {Pick<LogReport, "signature" | "signing_key" | "receipts_matched" | "receipts_unchecked">} */
  #attested = { signature: "none", signing_key: null, receipts_matched: 0, receipts_unchecked: 0 };

  /** @param {Given} given */
  constructor(given) {
    checkGiven(given);
    this.given = given;
    this.chain = new Chain(given.tableId);
  }

  /** @param {string} text */
  async check(text) {
    if (!crypto.subtle)
      throw new Unreadable("No log can be checked here", `${await whyNoSignatures()}`);
    const { events, signature, receipts } = readLog(text);
    this.given = { ...this.given, receipts: [...(this.given.receipts ?? []), ...receipts] };
    for (const event of events) {
      const seq = this.chain.hashes.length;
      if (seq === 1) await atEvent(seq, "format", () => checkVersion(event));
      await atEvent(seq, "chain", () => this.chain.follow(event));
      if (this.faults.length) continue;
      await this.#examine(event).catch((error) => {
        if (!(error instanceof Fault)) throw error;
        this.faults.push(error);
      });
    }
    await this.#checkSignature(signature);
    for (const receipt of new Set(this.given.receipts)) await this.#checkReceipt(receipt);
  }

  /** @param {LogEvent} event */
  async #examine(event) {
    await atEvent(event.seq, "format", () => checkForm(event));
    if (event.type === "table_created") {
      const { playerId, deviceKey, playerKeys = [] } = this.given;
      const keys = deviceKey && "signed_moves" in event.data.options ? [deviceKey] : playerKeys;
      await atEvent(1, "rules", () => {
        this.#audit = new Audit(event.data, playerId, keys);
      });
    }
    await this.#audit?.follow(event);
  }

  /** @param {{ receipt: string, key: string } | null} line */
  async #checkSignature(line) {
    const { keys = [], receipts = [], fresh } = this.given;
    const { seq, hash, table_id } = /** @type {LogEvent} */ (this.chain.last);
    /** @param {string} receipt */
    const isForLast = (receipt) => receipt.startsWith(`${seq}:${hash}:`);
    // For a saved log, a receipt for its last event does the work of the signature line.
    const receipt = line?.receipt ?? (fresh ? undefined : receipts.find(isForLast));
    if (!receipt && (fresh || keys.length))
      throw cutShort(`It stops after event ${seq}, before the server's signature.`);
    if (!receipt) return;
    if (!isForLast(receipt)) throw notTheHouse("The signature is not for the log's last event.");
    if ((await whyNoSignatures()) || !(line || keys.length)) return;
    const key = await signerOf(line ? [...keys, line.key] : keys, table_id, receipt);
    if (!key) throw notTheHouse("The log's signature is false.");
    const pinned = keys.includes(key);
    Object.assign(this.#attested, { signature: pinned ? "pinned" : "unpinned", signing_key: key });
    if (pinned || !keys.length) return;
    const detail = `The log is signed with the key ${keyId(key)}, which is not pinned.`;
    throw new Unreadable("The signing key has changed", detail, "signature");
  }

  /** @param {string} receipt */
  async #checkReceipt(receipt) {
    const [{ keys = [], fresh }, { hashes }] = [this.given, this.chain];
    const last = /** @type {LogEvent} */ (this.chain.last);
    const { seq, hash, signature } = parseReceipt(receipt);
    const pinned = signature && this.#attested.signature === "pinned";
    if (pinned && !(await signerOf(keys, last.table_id, receipt)))
      throw notTheHouse(`No pinned key signed the receipt for event ${seq}.`);
    const earlierExport = signature && !fresh && seq > last.seq && last.type !== "table_closed";
    if (hashes[seq] === hash) this.#attested.receipts_matched++;
    else if (earlierExport) this.#attested.receipts_unchecked++;
    else {
      const logged = seq > last.seq ? `the log stops at ${last.seq}` : "the log has another";
      const detail = `A receipt shows an event ${seq}, but ${logged}. History was lost or changed.`;
      throw new Fault(detail, pinned ? "fork" : "receipt", Math.min(seq, last.seq + 1));
    }
  }

  /** @returns {LogReport} */
  passed() {
    const closed = this.chain.last?.type === "table_closed";
    const found = closed
      ? "The table is closed, every seed is revealed, and no fault was found."
      : "No fault was found, but the log stops before the table is closed.";
    const figures = this.#audit?.figures(this.#attested.receipts_unchecked > 0);
    const summary = this.#audit?.marks.endsUnfinished ? `${found} ${UNFINISHED}` : found;
    return { ...this.#report(closed ? "sound" : "incomplete", summary, null), ...figures };
  }

  unsound() {
    const [{ check = "format", seq = this.chain.hashes.length }] = this.faults;
    const detail = this.faults.map(({ message }) => message).join(" ");
    return this.#report("unsound", detail, { check, seq, line: null, detail });
  }

  /** @param {Unreadable} error */
  unreadable({ heading, message: detail, check }) {
    const kind = /** @type {import("./faults.js").Check} */ (check);
    const fault = { check: kind, seq: null, line: null, detail };
    return this.#report("unreadable", `${heading}. ${detail}`, fault);
  }

  /**
   * @param {LogReport["verdict"]} verdict
   * @param {string} summary
   * @param {LogReport["fault"]} fault
   * @returns {LogReport}
   */
  #report(verdict, summary, fault) {
    const [{ last }, audit] = [this.chain, this.#audit];
    return {
      verdict,
      summary,
      fault,
      table_id: last?.table_id ?? null,
      game: audit?.created.game ?? null,
      sandbox: audit?.created.sandbox ?? null,
      options: audit?.options ?? null,
      events: last?.seq ?? 0,
      rounds: last?.round ?? 0,
      head: last ? `${last.seq}:${last.hash}` : null,
      ...this.#attested,
      marks: null,
      mark_players: [],
      player_id: null,
      rounds_played: null,
      rounds_protected: null,
      protected: null,
      marked: null,
      luck: null,
      player_keys: null,
      counts: null,
    };
  }
}
