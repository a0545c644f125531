// Checking each view's signed receipt as it comes, and hashing the events that lead up to it.

import { Problem, persist } from "../http.js";
import { Fault, must } from "../proof/faults.js";
import { hashOf } from "../proof/hashes.js";
import { parseReceipt, RECEIPT, signerOf, whyNoSignatures } from "../proof/receipts.js";
import { pinAtFirstSight, pinnedKeys } from "./keys.js";

/** The furthest back that play waits to read. Verify reads everything. */
export const REACH = 2000;
const PAGE = 200;

export class Witness {
  /** @type {import("./evidence.js").Trail | null} */
  #trail;
  /** @type {Promise<unknown>} Views are taken one at a time. */
  idle = Promise.resolve();

  /**
   * @param {import("../api.js").Api} api
   * @param {import("./evidence.js").Evidence} evidence
   * @param {{ warn(words: string): void, keyChanged(key: string): void }} alarm
   */
  constructor(api, evidence, alarm) {
    this.api = api;
    this.evidence = evidence;
    this.alarm = alarm;
    this.#trail = evidence.trail;
  }

  /**
   * @param {LogEvent[]} events Those that came with the view.
   * @param {View} view
   */
  see(events, view) {
    this.#inTurn(() => this.#see(events, view)).catch((error) => {
      if (error instanceof Fault) this.alarm.warn(error.message);
      // The next view fetches whatever could not be fetched for this one.
      else if (!(error instanceof Problem)) throw error;
    });
  }

  /**
   * The events from the opening of a round up to a view, as the house has signed them.
   * @param {View} view
   * @param {number} seq Of any event in that round.
   */
  signedEvents(view, seq) {
    return this.#inTurn(async () => {
      must(await this.#see([], view), "The table is not signed with a key that you trust.");
      const known = this.hashAt(view.seq) === view.hash ? this.#trail?.events : [];
      let events = known?.filter((event) => event.seq <= view.seq) ?? [];
      for (;;) {
        const start = events.findLastIndex((it) => it.type === "round_opened" && it.seq <= seq);
        if (start >= 0) return events.slice(start);
        const head = events.length ? { seq: events[0].seq - 1, hash: events[0].prev } : view;
        must(head.seq > Math.max(seq - REACH, 0), "The log does not open this round.");
        const earlier = await this.#fetch(Math.max(head.seq - PAGE, 0) + 1, head);
        if (this.#trail?.events[0] === events[0] && this.hashAt(head.seq) === head.hash)
          this.#trail?.events.unshift(...earlier);
        events = [...earlier, ...events];
      }
    });
  }

  /** @param {number} seq */
  hashAt(seq) {
    const trail = this.#trail;
    return seq === trail?.seq ? trail.hash : trail?.events.find((it) => it.seq === seq + 1)?.prev;
  }

  /**
   * @template T
   * @param {() => Promise<T>} work
   */
  #inTurn(work) {
    const result = this.idle.then(work);
    this.idle = result.catch(() => {});
    return result;
  }

  /**
   * @param {LogEvent[]} given
   * @param {View} view
   * @returns {Promise<boolean>} Whether a pinned key signed the view's head.
   */
  async #see(given, view) {
    const head = `${view.seq}:${view.hash}`;
    must(RECEIPT.test(head), "The server showed a table with a malformed hash.");
    await pinAtFirstSight(this.api);
    const claimed = RECEIPT.test(view.receipt) && view.receipt.startsWith(`${head}:`);
    const signed = claimed && !whyNoSignatures && (await this.#isTrusted(view.receipt));
    // One false signature would make `vingtun verify` refuse all that is given with it.
    const receipt = signed || (claimed && whyNoSignatures) ? view.receipt : head;
    if (!claimed) this.alarm.warn("The server did not sign the table that it showed.");
    this.evidence.change(({ receipts }) => receipts.push(receipt));
    if (!crypto.subtle) return false;
    const shown = await rehashed(given);
    await this.#extend(shown, view);
    const untrue = shown.find(({ seq, hash }) => (this.hashAt(seq) ?? hash) !== hash);
    if (untrue) this.#dispute(untrue);
    this.#dropCovered();
    return signed;
  }

  /** @param {string} receipt */
  async #isTrusted(receipt) {
    const { tableId } = this.api.session;
    if (await signerOf(pinnedKeys(), tableId, receipt)) return true;
    const key = await signerOf(await this.api.signingKeys(), tableId, receipt);
    if (key) this.alarm.keyChanged(key);
    else this.alarm.warn("The server's signature on the table is false.");
    return false;
  }

  /**
   * Bring the trail up to a view. It starts afresh if that is far ahead, or of another history.
   * @param {LogEvent[]} shown
   * @param {View} view
   */
  async #extend(shown, view) {
    const [trail, { seq, hash }] = [this.#trail, view];
    /** @type {LogEvent[]} */
    let events = [];
    if (trail && seq <= trail.seq) {
      if ((this.hashAt(seq) ?? hash) === hash) return;
      this.#dispute(trail);
    } else if (trail && seq - trail.seq <= REACH) {
      events = shown.filter((event) => event.seq > trail.seq);
      if (!this.#leadUp(events, trail.seq + 1, view))
        events = await this.#fetch(trail.seq + 1, view);
      if (events[0].prev === trail.hash) events = [...trail.events, ...events].slice(-REACH);
      else this.#dispute(trail);
    }
    this.#trail = { seq, hash, events };
    this.evidence.keepTrail(this.#trail);
  }

  /**
   * @param {number} first
   * @param {{ seq: number, hash: string }} head
   */
  async #fetch(first, head) {
    const events = await rehashed(await persist(() => this.api.events(first, head.seq)));
    must(this.#leadUp(events, first, head), "The server's events are not those that it signed.");
    return events;
  }

  /**
   * @param {LogEvent[]} events
   * @param {number} first
   * @param {{ seq: number, hash: string }} head
   */
  #leadUp(events, first, head) {
    const chained = events.every(
      ({ seq, table_id, hash }, index) =>
        seq === first + index &&
        table_id === this.api.session.tableId &&
        hash === (events[index + 1]?.prev ?? head.hash),
    );
    return chained && events.at(-1)?.seq === head.seq;
  }

  /** @param {{ seq: number, hash: string }} head */
  #dispute({ seq, hash }) {
    this.evidence.dispute(`${seq}:${hash}`);
    this.alarm.warn("The server has shown this browser two different histories. See Verify.");
  }

  /** A receipt vouches for all before it, so of those on the trail only the latest need be kept. */
  #dropCovered() {
    this.evidence.change((kept) => {
      const all = kept.receipts.map((text) => ({ text, ...parseReceipt(text) }));
      const onTrail = all.filter(({ seq, hash }) => this.hashAt(seq) === hash);
      const covered = onTrail.filter((one) => onTrail.some((other) => vouchesFor(other, one)));
      kept.receipts = all.filter((each) => !covered.includes(each)).map(({ text }) => text);
    });
  }
}

/**
 * Whether one receipt of a history makes another needless. A bare head never replaces a signed one.
 * @param {{ seq: number, signature?: string }} one
 * @param {{ seq: number, signature?: string }} other
 */
function vouchesFor(one, other) {
  if (other.signature) return Boolean(one.signature) && one.seq > other.seq;
  return one.signature ? one.seq >= other.seq : one.seq > other.seq;
}

/** @param {LogEvent[]} events Each comes back with the hash that its contents have. */
function rehashed(events) {
  return Promise.all(
    events.map(async (event) => ({ ...event, private: undefined, hash: await hashOf(event) })),
  );
}
