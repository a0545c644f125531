// Checking each view: its receipt against a pinned key and those that were kept, the events against
// the receipt, and the view against the events.

import { Cheating, VingtunError } from "./errors.js";
import { checkVersion } from "./proof/audit.js";
import { atEvent, Fault, must, Unreadable } from "./proof/faults.js";
import { keyId, parseReceipt, RECEIPT, signerOf } from "./proof/receipts.js";
import { Table } from "./proof/table.js";
import { checkView } from "./proof/views.js";
import { REACH, Trail } from "./trail.js";
import { Turns } from "./turns.js";

const MOST_EVENTS_IN_EVIDENCE = 200;

/** @typedef {{ tableId: string, token: string, playerId: string | null }} Place */

/**
 * @typedef {object} Listener
 * @property {(events: LogEvent[], view: View) => Promise<void>} checked
 * @property {(error: VingtunError) => void} warned Of cheating, or of a change of history.
 */

/** @param {string} tableId */
export function tablePath(tableId) {
  return `/v1/tables/${encodeURIComponent(tableId)}`;
}

export class Witness {
  /** @type {View | undefined} The last that was checked. */
  view;
  /** @type {Table | undefined} As of that view, except during a turn. */
  table;
  /** @type {Cheating | undefined} */
  cheating;
  #turns = new Turns();
  /** @type {string[]} */
  #keys = [];
  #trail;
  /** @type {LogEvent[]} Those of the view that is being checked. */
  #arriving = [];

  /**
   * @param {import("./records.js").Records} records
   * @param {Place} place
   * @param {string | null} unprotected Why no signature can be checked.
   * @param {Listener} listener
   */
  constructor(records, { tableId, token, playerId }, unprotected, listener) {
    this.records = records;
    this.http = records.http;
    this.tableId = tableId;
    this.path = tablePath(tableId);
    this.token = token;
    this.playerId = playerId;
    this.unprotected = unprotected;
    this.listener = listener;
    this.#trail = new Trail(tableId, async (after, limit) => {
      return (await this.#get("/events", { query: { after, limit } })).events;
    });
  }

  /** `SEQ:HASH` */
  get head() {
    return `${this.view?.seq}:${this.view?.hash}`;
  }

  /** @param {AbortSignal} [signal] Ask once for the view, which must reach every receipt so far. */
  async refresh(signal) {
    const { receipts } = await this.records.table(this.tableId);
    const known = this.view ? [this.view.receipt, ...receipts] : receipts;
    await this.take([], await this.#get("", { signal }), known);
  }

  /**
   * @param {LogEvent[]} given Those that came with the view.
   * @param {View} view It may be older than the last, if it came by another way.
   * @param {string[]} reached Receipts that were in hand before the view was asked for.
   */
  take(given, view, reached = []) {
    return this.#turns.take(async () => {
      if (this.cheating) throw this.cheating;
      try {
        await this.#take(given, view, reached);
      } catch (error) {
        if (error instanceof Unreadable)
          throw new VingtunError("needs_newer_client", error.message);
        throw error instanceof Fault ? await this.accuse(error.message, view) : error;
      }
    });
  }

  /** @param {LogEvent[]} events Each is replaced by the signed one of its seq. */
  signedCopies(events) {
    return structuredClone(events.flatMap(({ seq }) => this.#trail.at(seq) ?? []));
  }

  /**
   * @param {string} detail
   * @param {View} view
   */
  async accuse(detail, view) {
    const events = [...this.#trail.events, ...this.#arriving].slice(-MOST_EVENTS_IN_EVIDENCE);
    const { disputed, receipts } = await this.records.table(this.tableId);
    const evidence = {
      detail,
      view,
      events,
      receipts: [...disputed, ...receipts],
      keys: this.#keys,
    };
    await this.records.table(this.tableId, (it) => {
      it.cheating ??= evidence;
    });
    this.cheating = new Cheating(evidence);
    this.listener.warned(this.cheating);
    return this.cheating;
  }

  /**
   * @param {LogEvent[]} given
   * @param {View} view
   * @param {string[]} reached
   */
  async #take(given, view, reached) {
    const lost = reached.filter((receipt) => parseReceipt(receipt).seq > view.seq);
    const behind = view.seq < (this.#trail.last?.seq ?? 0) || view.hash === this.view?.hash;
    if (behind && !lost.length && (this.#trail.at(view.seq)?.hash ?? view.hash) === view.hash)
      return;
    const own = view.seats.find(({ seat }) => seat === view.you?.seat)?.player_id;
    await this.#checkReceipt(view, this.playerId ?? own);
    let events;
    try {
      events = await this.#advance(given, view, lost);
    } catch (error) {
      // The house has signed it, whatever it does next.
      await this.records.table(this.tableId, (it) => it.receipts.push(view.receipt));
      throw error;
    }
    await atEvent(view.seq, "rules", () => checkView(view, /** @type {Table} */ (this.table)));
    this.playerId ??= own ?? null;
    must(!own || own === this.playerId, "The log gives your seat to another player.");
    await this.#keep(view.receipt);
    this.view = view;
    await this.listener.checked(events, view);
  }

  /**
   * Bring the table up to a view, and give the events since the last.
   * @param {LogEvent[]} given
   * @param {View} view
   * @param {string[]} lost
   */
  async #advance(given, view, lost) {
    const { last } = this.#trail;
    if (view.hash === last?.hash && !lost.length) return [];
    const ahead = last && view.seq > last.seq && !lost.length;
    const events = ahead ? await this.#trail.leadingTo(view, given) : [];
    if (this.table && events[0]?.prev === last?.hash && events.length) {
      await this.#follow(this.table, events);
      return events;
    }
    const contradicted = this.view ? [...lost, this.view.receipt] : lost;
    await this.#begin(view);
    await this.#dispute(contradicted, view.receipt);
    return [];
  }

  /** @param {View} view The first, or the first of another history. */
  async #begin(view) {
    const { receipts, peeks, last } = await this.records.table(this.tableId);
    // Back to where this device last was, so that the seed of that round is checked too.
    const seqs = receipts.map((receipt) => parseReceipt(receipt).seq);
    const lastSeen = Math.max(...seqs.filter((seq) => seq <= view.seq));
    const events = await this.#trail.reachingBack(
      view,
      lastSeen > view.seq - REACH ? lastSeen : view.seq,
    );
    const first = events[0].seq === 1 ? events[0] : await this.#firstEvent();
    must(first.type === "table_created", "The log does not begin by creating the table.");
    checkVersion(first);
    this.table = new Table(first.data, first === events[0]);
    this.table.peeks = new Map(peeks);
    this.#trail.events = [];
    const seen = events.findIndex(({ hash }) => hash === last?.hash) + 1;
    await this.#follow(this.table, events.slice(0, seen));
    if (last && seen) this.table.recall(last.memory);
    await this.#follow(this.table, events.slice(seen));
  }

  /** Its receipt is kept, so that a false one is a fork. */
  async #firstEvent() {
    /** @type {View} */
    const view = await this.#get("", { query: { at: 1 } });
    must(view.seq === 1, "The house gave another view in place of the first.");
    await this.#checkReceipt(view, this.playerId);
    await this.records.table(this.tableId, (it) => it.receipts.push(view.receipt));
    return (await this.#trail.fetch(0, view))[0];
  }

  /**
   * @param {Table} table
   * @param {LogEvent[]} events
   */
  async #follow(table, events) {
    this.#arriving = events;
    for (const event of events) await table.follow(event);
    this.#arriving = [];
    this.#trail.add(events);
  }

  /**
   * @param {View} view
   * @param {string | null | undefined} playerId
   */
  async #checkReceipt({ id, seq, hash, receipt }, playerId) {
    const claimed = RECEIPT.test(receipt) && receipt.startsWith(`${seq}:${hash}:`);
    must(claimed && id === this.tableId, "The house did not sign the table that it showed.");
    if (await this.#isPinned(receipt)) return;
    // Another tab may have trusted a key since.
    this.#keys = await this.records.pinnedKeys(playerId);
    if (await this.#isPinned(receipt)) return;
    const key = await signerOf(await this.records.listedKeys(), id, receipt);
    must(key, "The house's signature on the table is false.");
    const change = `The house's signing key has changed to ${keyId(key)}, which is not pinned.`;
    const cure = "If you accept it, call trust(error.key).";
    throw new VingtunError("untrusted_key", `${change} ${cure}`, { key });
  }

  /** @param {string} receipt */
  async #isPinned(receipt) {
    return this.unprotected ? this.#keys.length : signerOf(this.#keys, this.tableId, receipt);
  }

  /** @param {string} latest It vouches for all before it, so the receipts of those can go. */
  async #keep(latest) {
    /** @type {string[]} */
    let contradicted = [];
    await this.records.table(this.tableId, (record) => {
      const judged = record.receipts.map((text) => {
        const { seq, hash } = parseReceipt(text);
        return { text, hash, logged: this.#trail.at(seq)?.hash };
      });
      contradicted = judged.flatMap((it) => (it.logged && it.logged !== it.hash ? it.text : []));
      record.receipts = [...judged.flatMap((it) => (it.logged === it.hash ? [] : it.text)), latest];
      if (!this.table) return;
      record.last = {
        hash: parseReceipt(latest).hash,
        memory: structuredClone(this.table.memory()),
      };
      if (this.table.peeks.size) record.peeks = [...this.table.peeks];
    });
    await this.#dispute(contradicted, latest);
  }

  /**
   * @param {string[]} receipts
   * @param {string} latest The one that contradicts them.
   */
  async #dispute(receipts, latest) {
    if (!receipts.length) return;
    await this.records.table(this.tableId, (record) => {
      record.disputed.push(...receipts);
      record.receipts = [...record.receipts.filter((it) => !receipts.includes(it)), latest];
    });
    // The seqs of prompts come round again.
    if (this.playerId)
      await this.records.player(this.playerId, ({ tables }) => {
        if (tables[this.tableId]) tables[this.tableId].seq = 0;
      });
    const detail = "The table's history was lost or changed. A failover can do that.";
    const error = new VingtunError("history_changed", detail, { receipts: [receipts[0], latest] });
    this.listener.warned(error);
  }

  /**
   * @param {string} tail
   * @param {import("../types.js").RequestOptions} options
   */
  #get(tail, options) {
    return this.http.request("GET", this.path + tail, {
      token: this.token,
      attempts: 1,
      ...options,
    });
  }
}
