// The tabs beside the table, and keeping the open one up to date whatever the server does.

import { button, fill, part } from "../dom.js";
import { VingtunError } from "../library.js";
import { backOff } from "../service.js";
import { refusalWords } from "../words/troubles.js";

/** @typedef {[label: string, draw?: () => Promise<void>]} Panel */

export class Tabs {
  #open = "";
  #drawing = false;
  #wanted = false;
  /** @type {Map<string, HTMLElement>} */
  #tabs = new Map();

  /** @param {Record<string, Panel>} panels By element id. */
  constructor(panels) {
    this.panels = panels;
    for (const [id, [label]] of Object.entries(panels))
      this.#tabs.set(
        id,
        button(label, () => this.#choose(id)),
      );
    fill(part("#tabs"), ...this.#tabs.values());
    this.#choose(Object.keys(panels)[0]);
    part("#more").addEventListener("click", () => part("#fairness").scrollIntoView());
  }

  /** Draw the open panel again. One drawing at a time, so that a slow one cannot come last. */
  async refresh() {
    this.#wanted = true;
    if (this.#drawing) return;
    this.#drawing = true;
    try {
      for (let failures = 0; this.#wanted; )
        failures = (await this.#draw(failures)) ? 0 : failures + 1;
    } finally {
      this.#drawing = false;
    }
  }

  /** @param {number} failures */
  async #draw(failures) {
    const id = this.#open;
    this.#wanted = false;
    try {
      await this.panels[id][1]?.();
      this.#mark(id, "");
      return true;
    } catch (error) {
      if (!(error instanceof VingtunError)) throw error;
      const stale = "This is not up to date: the server is not answering. Trying again…";
      this.#mark(id, error.transient ? stale : refusalWords(error));
      this.#wanted ||= error.transient;
      if (error.transient) await backOff(failures + 1, error);
      return false;
    }
  }

  /**
   * @param {string} id
   * @param {string} trouble
   */
  #mark(id, trouble) {
    part(`#${id}`).classList.toggle("stale", Boolean(trouble));
    if (id === this.#open) part("#panel-trouble").textContent = trouble;
  }

  /** @param {string} chosen */
  #choose(chosen) {
    this.#open = chosen;
    for (const [id, tab] of this.#tabs) {
      tab.setAttribute("aria-pressed", String(id === chosen));
      part(`#${id}`).hidden = id !== chosen;
    }
    part("#panel-trouble").textContent = "";
    this.refresh();
  }
}
