// A part of a screen that is read from the service. It tries again while the service is away, and
// of two readings only the later is ever shown.

import { el, fill, pause, refill } from "../../../js/dom.js";
import { dismiss, notify } from "../../../js/notices.js";
import { failureOf, troubleWords } from "../session.js";
import { banner, empty } from "./layout.js";

const RETRY_MILLIS = 2000;

/** @typedef {import("../../../js/dom.js").Child} Child */

/** @type {Set<AbortSignal>} The readings that are waiting to try again. */
const troubled = new Set();

/**
 * Do some reading until it works, or is refused for good.
 * @template T
 * @param {AbortSignal} signal
 * @param {() => Promise<T>} work
 * @param {(failure: Failure) => void} refused
 * @returns {Promise<T | undefined>} Nothing if it was refused, or the signal ended it.
 */
export async function persist(signal, work, refused) {
  const calm = () => troubled.delete(signal) && !troubled.size && dismiss("connection");
  signal.addEventListener("abort", calm);
  try {
    while (!signal.aborted) {
      try {
        const result = await work();
        return signal.aborted ? undefined : result;
      } catch (error) {
        if (signal.aborted) return;
        const failure = failureOf(error);
        if (!failure.transient) return void refused(failure);
        troubled.add(signal);
        notify("connection", `${troubleWords(failure)} Trying again…`);
        await pause(Math.max(RETRY_MILLIS, Math.min(failure.retryAfter ?? 0, 60) * 1000));
      }
    }
  } finally {
    signal.removeEventListener("abort", calm);
    calm();
  }
}

export class Loaded {
  element = el("div", { class: "loaded" }, empty("Loading…"));
  #reading = new AbortController();
  onShown = () => {};

  /**
   * @param {AbortSignal} screen
   * @param {(signal: AbortSignal) => Promise<Child[]>} draw
   * @param {() => number} [renewal] The milliseconds until it is read again, or 0 for never.
   */
  constructor(screen, draw, renewal = () => 0) {
    this.screen = screen;
    this.draw = draw;
    this.renewal = renewal;
    screen.addEventListener("abort", () => this.#reading.abort());
    // By then the screen that made this has finished setting itself up.
    queueMicrotask(this.reload);
  }

  reload = async () => {
    if (this.screen.aborted) return;
    this.#reading.abort();
    this.#reading = new AbortController();
    const { signal } = this.#reading;
    this.element.ariaBusy = "true";
    /** @param {Failure} failure */
    const refused = ({ detail }) => fill(this.element, banner("bad", detail));
    for (let first = true; !signal.aborted; first = false) {
      if (first || !document.hidden) {
        const children = await persist(signal, () => this.draw(signal), refused);
        if (signal.aborted) return;
        this.element.ariaBusy = null;
        if (!children) return;
        keepingFocus(this.element, () => (first ? fill : refill)(this.element, ...children));
        this.onShown();
      }
      if (!this.renewal()) return;
      await pause(this.renewal());
    }
  };
}

/**
 * Redraw, and give the focus to whatever takes the place of the element that had it.
 * @param {HTMLElement} box
 * @param {() => unknown} redraw
 */
export function keepingFocus(box, redraw) {
  const had = box.contains(document.activeElement) && document.activeElement;
  redraw();
  if (!had || had.isConnected) return;
  const twin = [...box.querySelectorAll(had.tagName)].find((it) => it.isEqualNode(had));
  if (twin instanceof HTMLElement) twin.focus({ preventScroll: true });
}
