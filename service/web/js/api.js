// The public API, for one table.

import { pause } from "./dom.js";

const TIMEOUT_MILLIS = 15_000;
const POST_ATTEMPTS = 20;

export class Problem extends Error {
  /**
   * @param {number} status Zero if no answer came.
   * @param {string} code
   * @param {string} detail
   */
  constructor(status, code, detail) {
    super(detail);
    this.status = status;
    this.code = code;
  }

  /** Whether the same request may work later. */
  get passing() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

export class Api {
  /** @param {import("./session.js").Session} session */
  constructor(session) {
    this.session = session;
    this.url = `v1/tables/${encodeURIComponent(session.tableId)}`;
  }

  /** @returns {Promise<View>} */
  view(query = "") {
    return this.#json(query);
  }

  /** @returns {Promise<Ledger>} */
  ledger() {
    return this.#json("/ledger");
  }

  /** @returns {Promise<RoundSummary[]>} */
  async rounds(after = 0) {
    const page = await this.#json(`/rounds?limit=1000&after=${after}`);
    return page.has_more ? [...page.rounds, ...(await this.rounds(after + 1000))] : page.rounds;
  }

  /**
   * @param {number} first
   * @param {number} last
   * @returns {Promise<LogEvent[]>}
   */
  async events(first, last) {
    const limit = Math.min(last - first + 1, 1000);
    const { events } = await this.#json(`/events?after=${first - 1}&limit=${limit}`);
    return first + limit > last ? events : [...events, ...(await this.events(first + limit, last))];
  }

  async log() {
    return (await this.#send("/log", this.session.token, { signal: null })).blob();
  }

  /**
   * @param {object} action
   * @returns {Promise<ActionResult>}
   */
  act(action) {
    return this.#post("/actions", action);
  }

  /**
   * With the token of a seat that was left, this sits the same player down again.
   * @param {string} name
   * @returns {Promise<TakenSeat>}
   */
  takeSeat(name) {
    return this.#post("/seats", { name });
  }

  /**
   * Every attempt has the same idempotency key, so a move is neither lost nor made twice.
   * @param {string} path
   * @param {object} body
   */
  async #post(path, body) {
    const { token } = this.session;
    const headers = { "Content-Type": "application/json", "Idempotency-Key": uuid() };
    const request = { method: "POST", headers, body: JSON.stringify(body) };
    for (let attempt = 1; ; attempt++) {
      try {
        return await (await this.#send(path, token, request)).json();
      } catch (error) {
        if ((error instanceof Problem && !error.passing) || attempt === POST_ATTEMPTS) throw error;
        await pause(Math.min(250 * 2 ** attempt, 4000));
      }
    }
  }

  /** @param {string} path */
  async #json(path) {
    return (await this.#send(path, this.session.token, {})).json();
  }

  /**
   * @param {string} path
   * @param {string | undefined} token
   * @param {RequestInit} request
   */
  async #send(path, token, request) {
    const headers = { ...request.headers, Authorization: `Bearer ${token}` };
    const signal = AbortSignal.timeout(TIMEOUT_MILLIS);
    const reply = await fetch(this.url + path, { signal, ...request, headers }).catch(() => {
      throw new Problem(0, "no_answer", "The server cannot be reached.");
    });
    if (reply.ok) return reply;
    // A proxy's own failures are not JSON.
    const problem = await reply.json().catch(() => ({ detail: reply.statusText }));
    throw new Problem(reply.status, problem.code, problem.detail);
  }
}

/** @param {number} bytes */
export function randomHex(bytes) {
  return hex(crypto.getRandomValues(new Uint8Array(bytes)));
}

/** @param {Uint8Array} bytes */
export function hex(bytes) {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** `crypto.randomUUID` is missing from pages served without TLS. */
function uuid() {
  return [4, 2, 2, 2, 6].map(randomHex).join("-");
}
