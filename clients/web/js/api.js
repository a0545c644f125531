// The public API, for one table. A read is tried once, unless it says otherwise.

import { Problem, persist, post, read, send, TIMEOUT_MILLIS } from "./http.js";

/** The most events, or rounds, in one answer. */
export const PAGE = 1000;
// About half a million events.
const MOST_LOG_CHARACTERS = 200_000_000;

export class Api {
  /** @type {RoundSummary[]} These no longer change, so each is fetched once. */
  #ended = [];

  /** @param {import("./session.js").Session} session */
  constructor(session) {
    this.session = session;
    this.url = `v1/tables/${encodeURIComponent(session.tableId)}`;
  }

  /** @returns {Promise<View>} */
  view(token = this.session.token) {
    return read(this.url, token);
  }

  /**
   * @param {number} seq
   * @returns {Promise<View>}
   */
  viewAt(seq) {
    return this.#json(`?at=${seq}`);
  }

  /** @returns {Promise<Ledger>} */
  ledger() {
    return this.#json("/ledger");
  }

  async endedRounds() {
    let ended = this.#ended;
    for (let more = true; more; ) {
      /** @type {Schemas["RoundPage"]} */
      const page = await this.#json(`/rounds?limit=${PAGE}&after=${ended.at(-1)?.round ?? 0}`);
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

  /**
   * @param {number} first
   * @param {number} last
   * @returns {Promise<LogEvent[]>}
   */
  async events(first, last) {
    const limit = Math.min(last - first + 1, PAGE);
    const { events } = await this.#json(`/events?after=${first - 1}&limit=${limit}`);
    return first + limit > last ? events : [...events, ...(await this.events(first + limit, last))];
  }

  /** A busy server is asked again when it says. A broken download is the player's to judge. */
  log(query = "") {
    return persist(() => this.#download(query), { when: (it) => [429, 503].includes(it.status) });
  }

  /** @returns {Promise<string[]>} */
  async signingKeys() {
    return (await persist(() => read("v1/signing-keys", undefined))).keys;
  }

  /**
   * @param {object} action
   * @returns {Promise<ActionResult>}
   */
  act(action) {
    return post(`${this.url}/actions`, this.session.token, action);
  }

  /**
   * With the token of a seat that was left, this sits the same player down again.
   * @param {import("./session.js").Seating} seating
   * @returns {Promise<TakenSeat>}
   */
  takeSeat({ token, name, key }) {
    return post(`${this.url}/seats`, token, { name }, key);
  }

  /** @param {string} query A long log may take any time, so long as it keeps coming. */
  async #download(query) {
    const stop = new AbortController();
    /** @param {string} detail */
    const giveUp = (detail) => stop.abort(new Problem(0, "no_log", detail));
    const watch = () => setTimeout(giveUp, TIMEOUT_MILLIS, "The download stalled. Try again.");
    let [text, stall] = ["", watch()];
    /** @param {string} chunk */
    const write = (chunk) => {
      clearTimeout(stall);
      [text, stall] = [text + chunk, watch()];
      if (text.length > MOST_LOG_CHARACTERS) giveUp("It is too long for a browser to hold.");
    };
    try {
      const { signal } = stop;
      const { body } = await send(`${this.url}/log${query}`, this.session.token, { signal });
      await body
        ?.pipeThrough(new TextDecoderStream())
        .pipeTo(new WritableStream({ write }), { signal });
      return text;
    } catch (error) {
      stop.signal.throwIfAborted();
      if (error instanceof Problem) throw error;
      throw new Problem(0, "no_log", "The download was cut short. Try again.");
    } finally {
      clearTimeout(stall);
    }
  }

  /** @param {string} path */
  #json(path) {
    return read(this.url + path, this.session.token);
  }
}
