// The routes of one table that the page reads for its story and its panels.

import { ONCE, vingtun } from "./service.js";

/** The most events, or rounds, in one answer. */
export const PAGE = 1000;

/** @typedef {import("./library.js").RequestOptions} Limits */

export class Api {
  /** @type {RoundSummary[]} These no longer change, so each is fetched once. */
  #ended = [];

  /** @param {import("./session.js").Session} session */
  constructor(session) {
    this.session = session;
  }

  /** @type {(limits?: Limits) => Promise<View>} */
  view(limits) {
    return this.#request("GET", "", limits);
  }

  /** @type {(seq: number, limits?: Limits) => Promise<View>} */
  viewAt(at, limits) {
    return this.#request("GET", "", { query: { at }, ...limits });
  }

  /** @type {(limits?: Limits) => Promise<Ledger>} */
  ledger(limits) {
    return this.#request("GET", "/ledger", limits);
  }

  async endedRounds() {
    let ended = this.#ended;
    for (let more = true; more; ) {
      const query = { limit: PAGE, after: ended.at(-1)?.round ?? 0 };
      /** @type {Schemas["RoundPage"]} */
      const page = await this.#request("GET", "/rounds", { query, ...ONCE });
      ended = [...ended, ...page.rounds.filter(({ ended_at }) => ended_at)];
      more = page.has_more;
    }
    this.#ended = ended;
    return ended;
  }

  /** For when the log has lost events, and so perhaps rounds. */
  forgetRounds() {
    this.#ended = [];
  }

  /** @type {(first: number, last: number, limits?: Limits) => Promise<LogEvent[]>} */
  async events(first, last, limits) {
    const query = { after: first - 1, limit: Math.min(last - first + 1, PAGE) };
    const { events } = await this.#request("GET", "/events", { query, ...limits });
    const next = first + query.limit;
    return next > last ? events : [...events, ...(await this.events(next, last, limits))];
  }

  log() {
    return vingtun.logWithReceipts(this.session.tableId, this.session.token ?? "");
  }

  verify() {
    const { tableId, token = "", player } = this.session;
    return vingtun.verify(tableId, token, { playerId: player });
  }

  records() {
    return vingtun.records(this.session.tableId, { playerId: this.session.player });
  }

  /** For a seat that the library will not open. */
  leave() {
    return this.#request("POST", "/actions", { body: { type: "leave" } });
  }

  /**
   * With the token of a seat that was left, this sits the same player down again.
   * @param {import("./session.js").Seating} seating
   * @returns {Promise<TakenSeat>}
   */
  takeSeat({ token, name, key }) {
    return this.#request("POST", "/seats", { token, body: { name }, idempotencyKey: key });
  }

  /** @type {(method: string, tail: string, options?: Limits) => Promise<any>} */
  #request(method, tail, options) {
    const { tableId, token } = this.session;
    return vingtun.request(method, `/v1/tables/${tableId}${tail}`, { token, ...options });
  }
}
