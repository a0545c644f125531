// Which tabs may hold a stream. Over HTTP/1.1 a browser opens at most six connections to a server,
// and with a stream on each no move could be sent. So only the tabs that were last used have one.

import { randomHex } from "./hex.js";
import { load, save } from "./storage.js";

const STORED = "vingtun-streams";
const MOST_STREAMS = 3;

/** @returns {string[]} The last used first. A tab that has crashed is pushed out by others. */
const holders = () => load(STORED) ?? [];

export class StreamSlot {
  #tab = randomHex(8);

  /** @param {() => void} changed Called when this tab has gained its slot, or lost it. */
  constructor(changed) {
    this.#claim();
    let { held } = this;
    const check = () => {
      if (this.held === held) return;
      held = !held;
      changed();
    };
    const claim = () => {
      this.#claim();
      check();
    };
    for (const use of ["focus", "pointerdown", "keydown", "pageshow"]) addEventListener(use, claim);
    addEventListener("pagehide", () => save(STORED, this.#others()));
    addEventListener("storage", ({ key }) => key === STORED && check());
  }

  get held() {
    return holders().includes(this.#tab);
  }

  #claim() {
    if (holders()[0] !== this.#tab)
      save(STORED, [this.#tab, ...this.#others()].slice(0, MOST_STREAMS));
  }

  #others() {
    return holders().filter((tab) => tab !== this.#tab);
  }
}
