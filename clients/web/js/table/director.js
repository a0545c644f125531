// Showing each batch of events in turn, with its cards and chips moving, and then the view that
// follows it. The panel of moves does not wait for any of this, and using it cuts the show short.

import { part, pause } from "../dom.js";
import { momentWords } from "../words/remarks.js";
import { drawFelt } from "./felt.js";
import { calm, celebrate, cutPack, moveCard, moveMarker, slideChips } from "./motion.js";
import { Narrator } from "./narrator.js";
import { tell } from "./story.js";

const BEAT_MILLIS = 320;
/** @type {Record<string, number>} How many beats each event takes, if it has something to show. */
const BEATS = { pack_cut: 3, chips_moved: 1, bank_passed: 3 };
const MOMENT_BEATS = 3;
// A long batch, such as the draw for the bank, is hurried, and more so on a player's own time.
const BATCH_MILLIS = 4500;
const PROMPTED_BATCH_MILLIS = 2200;
const RESULT_MILLIS = 2600;
const SLIDE_MILLIS = 750;
// More than one command makes, so the page has been away, and has only to catch up.
const MOST_SHOWN = 120;

export class Director {
  /** @type {Narrator | undefined} */
  #narrator;
  /** @type {[LogEvent[], View][]} */
  #queue = [];
  #borrowed = false;
  /** @type {{ words: string, told?: string } | undefined} */
  #moment;
  /** @type {Promise<unknown>} */
  #resultRead = Promise.resolve();
  /** The last event that the player has no wish to wait for. */
  #skipTo = 0;
  #wake = () => {};

  /** @param {(view: View, scene: Scene) => void} settled Called when the felt has caught up. */
  constructor(settled) {
    this.settled = settled;
  }

  /**
   * @param {LogEvent[]} events
   * @param {View} view
   */
  async present(events, view) {
    if (this.#queue.push([events, view]) > 1) {
      this.#narrator?.expect(view);
      return this.#draw();
    }
    part("#felt").ariaBusy = "true";
    for (; this.#queue.length; this.#queue.shift()) await this.#play(...this.#queue[0]);
    part("#felt").ariaBusy = "false";
  }

  /** Go straight to the latest view. */
  hurry() {
    this.#skipTo = this.#latest()?.seq ?? 0;
    this.#wake();
  }

  /**
   * @param {Scene} past What the events before the first view told.
   * @param {View} view The latest.
   */
  recall(past, view) {
    this.#narrator?.learnFrom(past);
    if (!this.#queue.length) this.present([], view);
  }

  /** @param {boolean} borrowed While a replay has the felt, play is only told in the story. */
  lend(borrowed) {
    this.#borrowed = borrowed;
    this.#draw();
  }

  #latest() {
    return this.#queue.at(-1)?.[1];
  }

  /**
   * @param {LogEvent[]} events
   * @param {View} view
   */
  async #play(events, view) {
    this.#narrator ??= new Narrator(view);
    const narrator = this.#narrator;
    const beats = events.reduce((sum, event) => sum + beatsOf(event), 0);
    narrator.expect(this.#latest() ?? view);
    for (const event of events) {
      const watched = () => events.length <= MOST_SHOWN && this.#watched(event);
      const othersDeal = event.type === "round_opened" && event.data.seat !== view.you?.seat;
      // Moving the cards may have used up the server's own pause.
      if (watched() && othersDeal) {
        this.#draw();
        await this.#wait(this.#resultRead);
      }
      const { banker } = narrator.scene;
      const { told, card } = narrator.follow(event, view.seats);
      if (told) tell(told, event);
      this.#hold(event, narrator.scene, told);
      if (!watched() || calm.matches) continue;
      const most = this.#latest()?.you?.prompt ? PROMPTED_BATCH_MILLIS : BATCH_MILLIS;
      const millis = beatsOf(event) * Math.min(BEAT_MILLIS, most / beats);
      if (millis) {
        this.#draw(told);
        animate(event, narrator.scene, card, millis);
        if (event.type === "bank_passed") moveMarker(part(`[data-seat="${banker}"] .spot`), millis);
        await this.#wait(pause(millis));
      } else if (event.type === "stake_placed" && event.data.seat !== view.you?.seat) {
        const seat = `[data-seat="${event.data.seat}"]`;
        slideChips(part(`${seat} .plate`), part(`${seat} .spot`), event.data.amount, BEAT_MILLIS);
      }
    }
    narrator.arriveAt(view);
    this.#draw();
    this.settled(view, narrator.scene);
  }

  /**
   * A round's result, and each of its great moments, get their time in view.
   * @param {LogEvent} event
   * @param {Scene} scene
   * @param {string} [told]
   */
  #hold(event, scene, told) {
    const { type } = event;
    if (type === "round_ended" || type === "bank_passed") this.#resultRead = pause(RESULT_MILLIS);
    if (["round_opened", "round_voided", "sale_opened"].includes(type)) this.#moment = undefined;
    const words = momentWords(event, scene);
    if (!words) return;
    const moment = { words, told };
    this.#moment = moment;
    pause(RESULT_MILLIS).then(() => {
      if (this.#moment !== moment) return;
      this.#moment = undefined;
      this.#draw();
    });
  }

  /** @param {Promise<unknown>} time It is cut short if the player hurries. */
  #wait(time) {
    return new Promise((resolve) => {
      this.#wake = () => resolve(undefined);
      time.then(resolve);
    });
  }

  /** @param {LogEvent} event Whether it is worth taking time over, rather than catching up. */
  #watched({ seq }) {
    return seq > this.#skipTo && this.#queue.length <= 6 && !document.hidden && !this.#borrowed;
  }

  /** @param {string} [caption] */
  #draw(caption = this.#moment?.told) {
    const scene = this.#narrator?.scene;
    if (scene && !this.#borrowed) drawFelt(scene, { caption, moment: this.#moment?.words });
  }
}

/** @param {LogEvent} event */
function beatsOf(event) {
  const { type, data } = event;
  if (type === "hand_settled") return momentWords(event) ? MOMENT_BEATS : 0;
  if (type === "chips_moved" && ["buy_in", "cash_out"].includes(data.reason)) return 0;
  return type.startsWith("card_") ? 1 : (BEATS[type] ?? 0);
}

/**
 * @param {LogEvent} event
 * @param {Scene} scene Just after it, as drawn.
 * @param {string | undefined} card A selector for the card that it moved.
 * @param {number} millis
 */
function animate({ type, data }, scene, card, millis) {
  if (card) moveCard(part(card), type === "card_shown", millis * 0.95);
  if (type === "pack_cut") cutPack(data.position / (scene.pack?.remaining ?? 1), millis);
  if (type === "hand_settled" || type === "bank_passed")
    celebrate(part(`[data-seat="${data.seat}"] .play`), MOMENT_BEATS * BEAT_MILLIS);
  if (type !== "chips_moved") return;
  const [from, to] = [data.from, data.to].map((account) => {
    const seat = scene.seats.find(({ player_id }) => account === `player:${player_id}`);
    return part(seat ? `[data-seat="${seat.seat}"] .spot` : ".dealer .plate");
  });
  slideChips(from, to, data.amount, SLIDE_MILLIS);
}
