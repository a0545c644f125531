// Showing each batch of events in turn, with its cards moving, and then the view that follows it.

import { el, part, pause } from "../dom.js";
import { sentence } from "../words.js";
import { drawFelt } from "./felt.js";
import { step } from "./steps.js";

const CARD_MILLIS = 320;
// A long batch, such as the draw for the bank, is hurried so as not to eat into a player's time.
const BATCH_MILLIS = 4000;
const RESULT_MILLIS = 3000;
const STORY_LINES = 200;
const calm = matchMedia("(prefers-reduced-motion: reduce)");

export class Director {
  /** @type {Scene | null} */
  #scene = null;
  /** @type {[LogEvent[], View][]} */
  #queue = [];
  #borrowed = false;
  /** @type {Promise<unknown>} */
  #resultRead = Promise.resolve();

  /**
   * @param {(view: View) => void} dealing Called as each card moves, on the way to a view.
   * @param {(view: View) => void} settled Called when the felt has caught up with it.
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
    /** @type {Scene} */
    const scene = this.#scene ?? structuredClone(view);
    const everyone = { ...view, seats: [...view.seats, ...scene.seats] };
    const moves = events.filter(({ type }) => type.startsWith("card_")).length;
    const millis = Math.min(CARD_MILLIS, BATCH_MILLIS / moves);
    scene.waiting_on = [];
    scene.next_round_at = null;
    for (const event of events) {
      if (event.type === "round_opened" && event.data.seat !== view.you?.seat) await this.#linger();
      if (event.type === "round_ended") this.#resultRead = pause(RESULT_MILLIS);
      const [card, caption] = [step(scene, event), sentence(event, everyone)];
      if (caption) tell(caption, event);
      if (card && moves <= 60 && !calm.matches && this.#watched()) {
        this.dealing(view);
        this.#draw(caption);
        await move(part(card), event.type === "card_shown", millis);
      }
    }
    this.#scene = {
      ...structuredClone(view),
      turned: view.round ? {} : scene.turned,
      bank: scene.bank,
    };
    const passed = events.findLast(({ type }) => type === "bank_passed");
    this.#draw(passed && sentence(passed, everyone));
    this.settled(view);
  }

  /** Dealing may have used up the server's pause, so a result is given its own time in view. */
  async #linger() {
    if (!this.#watched()) return;
    this.#draw();
    await this.#resultRead;
  }

  /** Whether it is worth taking time over, rather than catching up. */
  #watched() {
    return this.#queue.length <= 6 && !document.hidden && !this.#borrowed;
  }

  /** @param {string} [caption] */
  #draw(caption) {
    if (this.#scene && !this.#borrowed) drawFelt(this.#scene, { caption });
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

/**
 * @param {string} text
 * @param {LogEvent} event
 */
function tell(text, { type }) {
  const story = part("#story ol");
  story.prepend(el("li", { class: type }, text));
  story.children[STORY_LINES]?.remove();
  // The story may be behind another tab, where a screen reader would not hear it.
  const spoken = part("#spoken");
  spoken.append(el("p", {}, text));
  if (spoken.children.length > 30) spoken.children[0].remove();
}
