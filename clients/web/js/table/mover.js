// Making one request at a time for the player, and saying why if it fails.

import { part, pause } from "../dom.js";
import { dismiss, notify } from "../notices.js";
import { refusalWords, TooLate } from "../words/troubles.js";

const DOUBLE_CLICK_MILLIS = 500;
const LATE_NOTICE_MILLIS = 5000;

export class Mover {
  /** @type {Promise<unknown>} */
  #pressed = Promise.resolve();

  /** @param {(off: boolean) => void} turnOff The controls are off while a request is on its way. */
  constructor(turnOff) {
    this.turnOff = turnOff;
  }

  /**
   * The controls stay off after a success, until the view that follows it is drawn.
   * @param {() => Promise<unknown>} request
   * @returns {Promise<boolean>} Whether it succeeded.
   */
  async attempt(request) {
    // A control that is turned off would drop the focus.
    if (part("#controls").contains(document.activeElement))
      part("#controls h2").focus({ preventScroll: true });
    this.turnOff(true);
    this.#pressed = pause(DOUBLE_CLICK_MILLIS);
    dismiss("move");
    // On a phone it lies over the bank's cards.
    dismiss("share");
    try {
      await request();
      return true;
    } catch (error) {
      const takeDown = notify("move", refusalWords(error));
      if (error instanceof TooLate) setTimeout(takeDown, LATE_NOTICE_MILLIS);
      this.enable();
      return false;
    }
  }

  /** Not at once: the second half of a double click would land on the next prompt's button. */
  async enable() {
    const pressed = this.#pressed;
    await pressed;
    if (pressed === this.#pressed) this.turnOff(false);
  }
}
