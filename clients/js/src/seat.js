// A place at a table, a player's or a watcher's: the views that its loop gives, and its moves.

import { Answers } from "./answers.js";
import { asksForShare, refusalOf } from "./choices.js";
import { isOurs, VingtunError } from "./errors.js";
import { follow } from "./live.js";
import { Moving } from "./moving.js";
import { whyNoSignatures } from "./proof/ed25519.js";
import { REACH } from "./trail.js";
import { Turns } from "./turns.js";
import { Witness } from "./witness.js";

const UNPROMPTED = ["start", "sit_out", "sit_in", "leave", "buy_in"];

/** @typedef {import("../types.js").Seat} Public */

/** @implements {Public} */
export class Seat {
  /** @type {LogEvent[]} */
  events = [];
  #client;
  #witness;
  #answers;
  #moves = new Turns();
  #closed = new AbortController();
  /** @type {AbortController | undefined} */
  #following;
  #looping = false;
  #wake = () => {};
  /** @type {LogEvent[] | null} The events of a view that the loop has yet to give. */
  #news = null;
  /** @type {unknown} One that has yet to be thrown to the caller. */
  #error;
  /** @type {{ asked?: import("./answers.js").Asked, hidden?: boolean }} What `act` answers. */
  #shown = {};
  /** Whether the caller last knew that they had the seat. */
  #seated = false;
  /** @type {string | undefined} The last prompt for which an answer was sent unasked. */
  #dutyDone;
  #serviceAhead = 0;
  /** @type {View | undefined} With its prompt, even one that is hidden. */
  #latest;
  /** @type {Moving | undefined} */
  #moving;
  /** @type {Promise<void> | undefined} Until the table to which the seat has moved is checked. */
  #arriving;

  /**
   * @param {import("./client.js").Vingtun} client
   * @param {import("./records.js").Records} records
   * @param {import("./witness.js").Place} place
   */
  static async open(client, records, place) {
    const seat = new Seat(client, records, place, await whyNoSignatures());
    await seat.#begin({});
    seat.#seated = Boolean(seat.view.you);
    return seat;
  }

  /**
   * Let a room's seat move to another table while it waits alone.
   * @param {Seat} seat
   * @param {() => Promise<import("./moving.js").Joined>} rejoin
   */
  static letMove(seat, rejoin) {
    seat.#moving = new Moving(rejoin, (joined) => seat.#moveTo(joined));
    seat.#followIfNeeded();
  }

  /**
   * @param {import("./client.js").Vingtun} client
   * @param {import("./records.js").Records} records
   * @param {import("./witness.js").Place} place
   * @param {string | null} unprotected
   */
  constructor(client, records, place, unprotected) {
    this.tableId = place.tableId;
    this.unprotected = unprotected;
    this.#client = client;
    this.#witness = this.#witnessOf(records, place);
    this.#answers = new Answers(this.#witness, this.#closed.signal);
  }

  // Not a field, which printing the seat would show.
  get token() {
    return this.#witness.token;
  }

  get playerId() {
    return this.#witness.playerId;
  }

  get publicKey() {
    return this.#answers.publicKey;
  }

  get pending() {
    const { asked, pending } = this.#answers;
    return pending && !asksForShare(asked?.prompt) ? { ...pending.action } : null;
  }

  get view() {
    const view = /** @type {View} */ (this.#latest);
    return view.you && this.#hidden ? { ...view, you: { ...view.you, prompt: null } } : view;
  }

  get #hidden() {
    const { asked, pending } = this.#answers;
    return Boolean(pending) || asksForShare(asked?.prompt);
  }

  async *[Symbol.asyncIterator]() {
    if (this.#looping) throw new TypeError("A seat has one loop at a time.");
    this.#looping = true;
    // A loop begins with the table as it stands.
    this.#news ??= [];
    try {
      while (!this.#closed.signal.aborted) {
        if (this.#arriving) {
          await this.#arriving;
          continue;
        }
        this.#throwAnyError();
        this.#followIfNeeded();
        if (!this.#news) {
          await new Promise((resolve) => {
            this.#wake = () => resolve(undefined);
          });
          continue;
        }
        const { view } = this;
        const over = view.status === "closed" || (this.#seated && !view.you);
        if (over && this.#moving?.wasAlone) {
          await this.#moving.find(this.#closed.signal);
          continue;
        }
        [this.events, this.#news, this.#seated] = [this.#news, null, Boolean(view.you)];
        this.#show();
        yield view;
        if (over) return;
      }
    } finally {
      this.#looping = false;
      this.#followIfNeeded();
    }
  }

  /**
   * @param {import("../types.js").Move} type
   * @param {import("../types.js").MoveFields} fields
   */
  async act(type, { prompt_id, ...fields } = {}) {
    if (this.#moving && UNPROMPTED.includes(type)) {
      await this.#moving.settle(type === "leave");
      await this.#arriving;
    }
    this.#closed.signal.throwIfAborted();
    this.#throwAnyError();
    const events = UNPROMPTED.includes(type)
      ? await this.#answers.post({ type, ...fields })
      : await this.#answer({ type, ...fields }, prompt_id);
    // So that a lone player's share is open, and their cards are dealt, by the time this returns.
    await this.#moves.take(() => {});
    if (events) this.#show();
    return { overtaken: !events, events: events ?? [], view: this.view };
  }

  /** @param {string | null} [deadline] */
  secondsLeft(deadline = this.view.you?.prompt?.deadline ?? this.view.next_round_at) {
    if (!deadline) return null;
    return Math.max(Date.parse(deadline) - this.#serviceAhead - performance.now(), 0) / 1000;
  }

  /** It works after `Cheating` or `close` too, when no view is checked. */
  async leave() {
    await this.#moving?.settle(true);
    const { http, path, token, cheating } = this.#witness;
    const body = { type: "leave" };
    const done = await http.request("POST", `${path}/actions`, { token, body }).catch((error) => {
      // The seat is leaving already, or has gone.
      if (!["illegal_action", "forbidden", "table_closed"].includes(error.code)) throw error;
    });
    if (done && !cheating) await this.#witness.take(done.events, done.table).catch(() => {});
  }

  close() {
    this.#closed.abort(new TypeError("This seat was closed. Open it again with seat() or join()."));
    this.#followIfNeeded();
    this.#wake();
  }

  verify() {
    return this.#client.verify(this.tableId, this.token, { playerId: this.playerId ?? undefined });
  }

  /**
   * @param {import("./records.js").Records} records
   * @param {import("./witness.js").Place} place
   * @returns {Witness}
   */
  #witnessOf(records, place) {
    const witness = new Witness(records, place, this.unprotected, {
      checked: async (events, view) => {
        if (witness === this.#witness) await this.#checked(events, view);
      },
      warned: (error) => this.#report(error),
    });
    return witness;
  }

  /** @param {{ attempts?: number, signal?: AbortSignal }} limits */
  async #begin(limits) {
    const { records, tableId } = this.#witness;
    await records.http.persist(() => this.#witness.refresh(), limits);
    await records.noteTable(tableId);
    await this.#answers.keyNewSeat();
  }

  /** @param {import("./moving.js").Joined} joined */
  #moveTo({ table_id: tableId, token }) {
    const { records, playerId } = this.#witness;
    if (token === this.token) return;
    this.#following?.abort();
    this.#witness = this.#witnessOf(records, { tableId, token, playerId });
    this.#answers = new Answers(this.#witness, this.#closed.signal);
    [this.tableId, this.#following, this.#news, this.#shown] = [tableId, undefined, null, {}];
    this.#arriving = this.#begin({ attempts: Infinity, signal: this.#closed.signal })
      .catch((error) => this.#report(error))
      .finally(() => {
        this.#arriving = undefined;
        this.#wake();
      });
  }

  /**
   * @param {Action} choice
   * @param {number} [promptId]
   */
  async #answer(choice, promptId) {
    // A choice is for the prompt that the caller saw, and must never land on a later one.
    if (!this.#looping || (promptId && promptId !== this.#shown.asked?.prompt.id)) this.#show();
    const { asked, hidden = false } = this.#shown;
    if (promptId && promptId !== asked?.prompt.id) return null;
    if (!asked || asksForShare(asked.prompt))
      throw new VingtunError(
        "not_your_turn",
        "Your seat has nothing to decide. Wait for a prompt.",
      );
    const refusal = refusalOf(asked.prompt, choice);
    if (refusal) throw refusal;
    return this.#moves.take(() => {
      this.#dutyDone = asked.hash;
      return this.#answers.answer(asked, choice, hidden).catch((error) => {
        // The prompt stays hidden, so the caller has no cue to send the stored answer again.
        if (isOurs(error) && error.transient) this.#dutyDone = undefined;
        throw error;
      });
    });
  }

  #show() {
    this.#shown = { asked: this.#answers.asked, hidden: this.#hidden };
  }

  /**
   * @param {LogEvent[]} events
   * @param {View} view
   */
  async #checked(events, view) {
    this.#serviceAhead = Date.parse(view.now) - performance.now();
    await this.#answers.follow(events, view);
    if (view.id !== this.tableId) return;
    // The caller gets copies, since what it does to them must not change what is checked or signed.
    this.#latest = structuredClone(view);
    this.#news = (this.#news ?? []).concat(structuredClone(events));
    if (!this.#looping) this.#news = this.#news.slice(-REACH);
    this.#tend();
    this.#followIfNeeded();
    this.#wake();
  }

  #tend() {
    if (this.#hidden) this.#moves.take(() => this.#doDuty());
  }

  async #doDuty() {
    const hash = this.#answers.asked?.hash;
    if (hash === this.#dutyDone || this.#closed.signal.aborted) return;
    this.#dutyDone = hash;
    await this.#answers.doDuty().catch((error) => {
      // A house that refuses is asked again with the next view, and leaves a mark if it goes on.
      this.#dutyDone = undefined;
      if (!isOurs(error)) this.#report(error);
    });
  }

  /** A connection keeps Node running, so there is one only for a loop, or for a share that is owed. */
  #followIfNeeded() {
    const over = this.#closed.signal.aborted || this.#witness.cheating;
    const wanted = this.#looping || this.#answers.pledged;
    if (this.#latest) this.#moving?.watch(this.#latest, this.#looping && !over);
    if (over || this.#arriving || !wanted || this.#latest?.status === "closed") {
      this.#following?.abort();
      this.#following = undefined;
    } else if (!this.#following) {
      this.#following = new AbortController();
      const { signal } = this.#following;
      follow(this.#witness, signal, () => this.#tend()).catch((error) => {
        if (signal.aborted) return;
        [this.#following, this.#answers.pledged] = [undefined, undefined];
        this.#report(error);
      });
    }
  }

  /** @param {unknown} error */
  #report(error) {
    this.#error = error;
    this.#wake();
  }

  #throwAnyError() {
    const error = this.#witness.cheating ?? this.#error;
    this.#error = undefined;
    if (error) throw error;
  }
}
