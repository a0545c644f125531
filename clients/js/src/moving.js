// Asking a room to move a seat that waits alone, and finding a seat that has been moved.

import { isOurs } from "./errors.js";
import { pause } from "./http.js";

// The first wait gives the room time to free the place of whoever has just left.
const FIRST_MILLIS = 500;
const AGAIN_MILLIS = 2000;

/** @typedef {{ table_id: string, token: string }} Joined */

/** @param {View} view */
function waitsAlone({ game, room, status, seats, you }) {
  const inPlay = seats.filter((it) => it.status === "in_play");
  const alone = inPlay.length === 1 && inPlay[0].seat === you?.seat;
  return Boolean(room) && game === "rotating_bank" && status === "waiting" && alone;
}

export class Moving {
  /** Whether the seat waited alone when it was last seen. If it has gone, it may have moved. */
  wasAlone = false;
  #rejoin;
  #arrive;
  #stopped = false;
  /** @type {Promise<boolean> | undefined} */
  #asking;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /**
   * @param {() => Promise<Joined>} rejoin
   * @param {(joined: Joined) => void} arrive Given each answer, even if the seat has not moved.
   */
  constructor(rejoin, arrive) {
    this.#rejoin = rejoin;
    this.#arrive = arrive;
  }

  /**
   * Ask every few seconds, for as long as this is a view of waiting alone and it is `followed`.
   * @param {View} view
   * @param {boolean} followed
   */
  watch(view, followed) {
    const alone = !this.#stopped && waitsAlone(view);
    if (view.you) this.wasAlone = alone;
    if (!(alone && followed)) this.#rest();
    else if (!this.#timer) this.#askAfter(FIRST_MILLIS);
  }

  /** @param {AbortSignal} signal Find where a seat that has gone is now, if it is anywhere. */
  async find(signal) {
    // An answer that is on its way may be from before the seat went.
    await this.#asking;
    while (this.wasAlone && !signal.aborted && !(await this.#ask()))
      await pause(AGAIN_MILLIS, signal).catch(() => {});
    this.wasAlone = false;
  }

  /** Wait for any move that is under way. With `forGood`, there will be no other. */
  async settle(forGood = false) {
    if (forGood) this.#stop();
    await this.#asking;
  }

  /** @param {number} millis */
  #askAfter(millis) {
    const timer = setTimeout(async () => {
      await this.#ask();
      if (this.#timer === timer) this.#askAfter(AGAIN_MILLIS);
    }, millis);
    this.#timer = timer;
  }

  /** False if the service gave no answer. */
  #ask() {
    this.#asking ??= this.#rejoin()
      .then((joined) => this.#arrive(joined))
      .then(
        () => true,
        (error) => {
          if (isOurs(error) && error.transient) return false;
          // The room has closed, or the player has no seat or a new token. The views tell the rest.
          this.#stop();
          return true;
        },
      )
      .finally(() => {
        this.#asking = undefined;
      });
    return this.#asking;
  }

  #stop() {
    [this.#stopped, this.wasAlone] = [true, false];
    this.#rest();
  }

  #rest() {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }
}
