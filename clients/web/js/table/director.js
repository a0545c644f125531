// Showing each batch of events in turn, with its cards moving, and then the view that follows it.

import { part, pause } from "../dom.js";
import { drawFelt } from "./felt.js";
import { Narrator } from "./narrator.js";
import { tell } from "./story.js";

const CARD_MILLIS = 320;
// A long batch, such as the draw for the bank, is hurried so as not to eat into a player's time.
const BATCH_MILLIS = 4000;
const RESULT_MILLIS = 3000;
// More than one command makes, so the page has been away, and has only to catch up.
const MOST_SHOWN = 120;
const calm = matchMedia("(prefers-reduced-motion: reduce)");

export class Director {
  /** @type {Narrator | undefined} */
  #narrator;
  /** @type {[LogEvent[], View][]} */
  #queue = [];
  #borrowed = false;
  /** @type {string | undefined} Who has won the bank, until a round opens. */
  #caption;
  /** @type {Promise<unknown>} */
  #resultRead = Promise.resolve();

  /**
   * @param {(view: View) => void} dealing Called as each card moves, on the way to a view.
   * @param {(view: View, scene: Scene) => void} settled Called when the felt has caught up with it.
   */
  constructor(dealing, settled) {
    this.dealing = dealing;
    this.settled = settled;
  }

  /**
   * @param {LogEvent[]} events
   * @param {View} view
   */
  async present(events, view) {
    if (this.#queue.push([events, view]) > 1) return;
    for (; this.#queue.length; this.#queue.shift()) await this.#play(...this.#queue[0]);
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

  /**
   * @param {LogEvent[]} events
   * @param {View} view
   */
  async #play(events, view) {
    this.#narrator ??= new Narrator(view);
    const narrator = this.#narrator;
    const moves = events.filter(({ type }) => type.startsWith("card_")).length;
    const millis = Math.min(CARD_MILLIS, BATCH_MILLIS / moves);
    Object.assign(narrator.scene, { waiting_on: [], next_round_at: null });
    for (const event of events) {
      const watched = events.length <= MOST_SHOWN && this.#watched();
      const othersDeal = event.type === "round_opened" && event.data.seat !== view.you?.seat;
      if (watched && othersDeal) await this.#linger(view);
      const { told, card } = narrator.follow(event, view.seats);
      if (told) tell(told, event);
      this.#hold(event, told);
      if (card && watched && !calm.matches) {
        this.dealing(view);
        this.#draw(told);
        await move(part(card), event.type === "card_shown", millis);
      }
    }
    narrator.arriveAt(view);
    this.#draw();
    this.settled(view, narrator.scene);
  }

  /**
   * A round's result, and the jack that wins the bank, each get their time in view.
   * @param {LogEvent} event
   * @param {string} [told]
   */
  #hold({ type }, told) {
    if (type === "round_ended" || type === "bank_passed") this.#resultRead = pause(RESULT_MILLIS);
    if (type === "bank_passed") this.#caption = told;
    if (["round_opened", "sale_opened", "table_closed"].includes(type)) this.#caption = undefined;
  }

  /** @param {View} coming Moving the cards may have used up the server's own pause. */
  async #linger(coming) {
    this.dealing(coming);
    this.#draw();
    await this.#resultRead;
  }

  /** Whether it is worth taking time over, rather than catching up. */
  #watched() {
    return this.#queue.length <= 6 && !document.hidden && !this.#borrowed;
  }

  /** @param {string} [told] */
  #draw(told) {
    const scene = this.#narrator?.scene;
    if (!scene || this.#borrowed) return;
    drawFelt(scene, { caption: told ?? (scene.remarks?.length ? undefined : this.#caption) });
  }
}

/**
 * @param {Element | null} card
 * @param {boolean} turningOver Otherwise it flies from the pack.
 * @param {number} millis
 */
function move(card, turningOver, millis) {
  if (!card) return;
  const [from, to] = [part(".stock .card"), card].map((each) => each.getBoundingClientRect());
  const flight = `translate(${from.x - to.x}px, ${from.y - to.y}px) rotate(-12deg)`;
  const transform = [turningOver ? "scaleX(0)" : flight, "none"];
  card.animate({ transform }, { duration: millis * 0.9, easing: "ease-out" });
  return pause(millis);
}
