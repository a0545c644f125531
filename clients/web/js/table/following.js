// Following a table with the best token that the session has, through whatever goes wrong.

import { PAGE } from "../api.js";
import { goAfter, openSeat } from "../home/moving.js";
import { VingtunError } from "../library.js";
import { backOff, reassurance, tellTrouble } from "../service.js";

const STOPS = ["cheating", "untrusted_key", "needs_newer_client"];

/**
 * @typedef {object} Follower
 * @property {(events: LogEvent[], view: View, seat: Seat) => void} receive
 * @property {() => void} lost Called when history was lost or changed.
 * @property {(error: Failure) => Promise<void>} stopped Resolves if play may go on.
 * @property {(token: string, error: Failure) => void} refused A token, which is then dropped.
 */

export class Following {
  /** @type {Seat | undefined} */
  #seat;
  /** @type {View | undefined} The last that was passed on. */
  #view;

  /**
   * @param {import("../api.js").Api} api
   * @param {Follower} follower
   */
  constructor(api, follower) {
    this.api = api;
    this.follower = follower;
  }

  /** Go on with the session's new token. */
  restart() {
    this.#seat?.close();
    this.#seat = undefined;
  }

  /** @returns {Promise<boolean>} True once the table has closed; false if no token is left. */
  async run() {
    const { session } = this.api;
    for (let token = session.token; token; token = session.token) {
      reassurance.words = session.tokens.seat ? "Your seat is kept." : "";
      try {
        if (await this.#follow(token)) return true;
      } catch (error) {
        if (!(error instanceof VingtunError)) throw error;
        this.restart();
        tellTrouble(error.transient ? error : null);
        if (error.transient) await backOff(3, error);
        else if (STOPS.includes(error.code)) await this.follower.stopped(error);
        else this.#drop(token, error);
      }
    }
    tellTrouble(null);
    return false;
  }

  /** @param {string} token */
  async #follow(token) {
    const { session } = this.api;
    const seat = await openSeat(session, token);
    let missed = await this.#eventsUpTo(seat.view);
    if (token !== session.token) return seat.close();
    this.#seat = seat;
    session.keepTokens();
    tellTrouble(null);
    // The loop ends when the seat has gone, and the page then watches on.
    while (this.#seat === seat) {
      try {
        for await (const view of seat) {
          if (view.id !== session.tableId) return goAfter(session, view, seat.token);
          // The first view already holds its events, and the story reads those back for itself.
          const after = (this.#view ?? view).seq;
          const events = new Map([...missed, ...seat.events].map((it) => [it.seq, it]));
          [this.#view, missed] = [view, []];
          this.follower.receive(
            [...events.values()].filter(({ seq }) => seq > after),
            view,
            seat,
          );
          if (view.status === "closed") return true;
        }
      } catch (error) {
        if (!(error instanceof VingtunError) || error.code !== "history_changed") throw error;
        this.follower.lost();
      }
    }
  }

  /** @param {View} view For the story, those that came while the token was being changed. */
  async #eventsUpTo({ seq }) {
    const first = (this.#view?.seq ?? seq) + 1;
    return first > seq || seq - first > PAGE ? [] : this.api.events(first, seq);
  }

  /**
   * @param {string} token
   * @param {Failure} error
   */
  #drop(token, error) {
    this.follower.refused(token, error);
    // Only a 401 is about the token itself. With the right table's id it may be as good as ever.
    this.api.session.drop(token, { forGood: error.status === 401 });
  }
}
