// Following a table: by its stream or, in a tab that may hold none, by asking. It comes back after
// anything short of a refusal.

import { PAGE } from "./api.js";
import { backOff, Problem } from "./http.js";
import { dismiss, notify } from "./notices.js";
import { StreamSlot } from "./stream-slot.js";

// Heartbeats come every 15 seconds.
const SILENCE_MILLIS = 40_000;
const POLL_MILLIS = 1000;

/**
 * @typedef {object} Follower
 * @property {(events: LogEvent[], view: View) => void} receive Each batch, and the view after it.
 * @property {(head: string) => void} lost The last `SEQ:HASH` seen, if the log no longer has it.
 * @property {(token: string, problem: Problem) => void} refused A token, which is then dropped.
 */

export class Live {
  /** @type {{ seq: number, hash: string, token: string } | undefined} Of the last view received. */
  #head;
  #interrupt = () => {};
  #slot = new StreamSlot(() => this.restart());

  /**
   * @param {import("./api.js").Api} api
   * @param {Follower} follower
   */
  constructor(api, follower) {
    this.api = api;
    this.follower = follower;
    addEventListener("offline", () => this.restart());
  }

  /** Look again at once, with the session's present token. */
  restart() {
    this.#interrupt();
  }

  /** @returns {Promise<boolean>} True once the table has closed; false if no token is left. */
  async run() {
    const { session } = this.api;
    let failures = 0;
    for (let token = session.token; token; token = session.token) {
      try {
        const view = await this.api.view(token);
        if (token !== session.token) continue;
        if (token !== this.#head?.token) session.keepTokens();
        await this.#catchUp(view, token);
        failures = 0;
        dismiss("connection");
        if (view.status === "closed") return true;
        if (token === session.token) await this.#wait(token);
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        if (error.passing) await this.#retry(++failures, error);
        else this.#drop(token, error);
      }
    }
    dismiss("connection");
    return false;
  }

  /**
   * @param {number} failures
   * @param {Problem} problem
   */
  #retry(failures, problem) {
    const kept = this.api.session.tokens.seat ? " Your seat is kept." : "";
    const what = this.#head ? "The connection was lost." : "The server is not answering.";
    notify("connection", `${what} Reconnecting…${kept}`);
    return backOff(Math.min(failures, 3), problem);
  }

  /**
   * @param {string} token
   * @param {Problem} problem
   */
  #drop(token, problem) {
    this.follower.refused(token, problem);
    // Only a 401 is about the token itself. With the right table's id it may be as good as ever.
    this.api.session.drop(token, { forGood: problem.status === 401 });
  }

  /**
   * Pass on what has happened since the last view, unless the log no longer leads on from that.
   * @param {View} view
   * @param {string} token
   */
  async #catchUp(view, token) {
    const head = this.#head;
    if (!head) return this.#receive([], view, token);
    if (view.hash === head.hash) return token === head.token || this.#receive([], view, token);
    const last = Math.min(view.seq, head.seq + PAGE);
    const events = last > head.seq ? await this.api.events(head.seq + 1, last) : [];
    const follows = events[0]?.prev === head.hash;
    if (!follows) this.follower.lost(`${head.seq}:${head.hash}`);
    this.#receive(follows && last === view.seq ? events : [], view, token);
  }

  /**
   * @param {LogEvent[]} events
   * @param {View} view
   * @param {string} token
   */
  #receive(events, view, token) {
    this.#head = { seq: view.seq, hash: view.hash, token };
    this.follower.receive(events, view);
  }

  /**
   * Resolves when it is time to ask for the view again. EventSource's own reconnecting gives up at
   * any error status, so it is not used; where streams are refused, play goes on by asking.
   * @param {string} token
   * @returns {Promise<void>}
   */
  #wait(token) {
    return new Promise((resolve) => {
      let timer = 0;
      /** @param {number} millis */
      const endIn = (millis) => {
        clearTimeout(timer);
        timer = setTimeout(end, millis);
      };
      const end = () => {
        clearTimeout(timer);
        source?.close();
        resolve();
      };
      const broken = () => {
        source?.close();
        endIn(POLL_MILLIS);
      };
      const source = this.#slot.held ? this.#stream(token, () => endIn(SILENCE_MILLIS)) : null;
      for (const type of ["error", "end"]) source?.addEventListener(type, broken);
      this.#interrupt = end;
      endIn(source ? SILENCE_MILLIS : POLL_MILLIS);
    });
  }

  /**
   * @param {string} token
   * @param {() => void} heard
   */
  #stream(token, heard) {
    const after = `${this.#head?.seq}:${this.#head?.hash}`;
    const query = new URLSearchParams({ view: "true", after, token });
    const source = new EventSource(`${this.api.url}/stream?${query}`);
    /** @type {LogEvent[]} */
    const batch = [];
    source.onmessage = (message) => batch.push(JSON.parse(message.data));
    source.addEventListener("heartbeat", heard);
    source.addEventListener("view", (message) => {
      this.#receive(batch.splice(0), JSON.parse(message.data), token);
      heard();
    });
    return source;
  }
}
