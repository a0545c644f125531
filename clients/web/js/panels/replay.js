// Stepping through a past round. Each step is the server's view of that moment, for this viewer.

import { button, el, fill, part } from "../dom.js";
import { VingtunError } from "../library.js";
import { drawFelt } from "../table/felt.js";
import { Narrator } from "../table/narrator.js";
import { Stepper } from "./stepper.js";
import { timeOf } from "./times.js";

// Somebody is waiting, and can press again.
const BRIEFLY = { attempts: 3 };

/** @typedef {{ seq: number, caption: string }} Step */

export class Replay {
  /** Counts requests, so that a slow answer is not drawn over a later one. */
  #asked = 0;
  /** @type {Step[]} */
  #steps = [];
  /** The number of the step on the felt. */
  #shown = 1;
  #stepper = new Stepper((number) => this.#go(number));
  #place = el("p", { class: "help", role: "status" });

  /**
   * @param {import("../api.js").Api} api
   * @param {import("../table/director.js").Director} director
   */
  constructor(api, director) {
    this.api = api;
    this.director = director;
    this.back = button("", () => this.#close(), { class: "quiet" });
  }

  /** @param {View} view The live table, which goes on meanwhile. */
  follow(view) {
    this.back.textContent = view.you?.prompt ? "Your turn: back to the table" : "Back to the table";
    this.back.classList.toggle("quiet", !view.you?.prompt);
  }

  /** @param {RoundSummary} round */
  async open({ round, first_seq, last_seq, opened_at }) {
    const events = await this.api.events(first_seq, last_seq, BRIEFLY);
    const opening = await this.api.viewAt(first_seq, BRIEFLY);
    const narrator = new Narrator(opening);
    this.#steps = events.flatMap((event) => {
      const { told } = narrator.follow(event, []);
      return told ? [{ seq: event.seq, caption: told }] : [];
    });
    this.#steps.push({ seq: last_seq, caption: `The end of round ${round}.` });
    fill(
      part("#replay"),
      el("h2", {}, el("span", {}, `Replay of round ${round}, ${timeOf(opened_at)}`)),
      this.#stepper.element,
      el("div", { class: "way-back" }, this.#place, this.back),
    );
    this.#asked++;
    this.#showing(true);
    this.#show(1, opening);
    this.#stepper.focus();
    scrollTo({ top: 0 });
  }

  #close() {
    this.#asked++;
    this.#showing(false);
    part("#controls h2").focus();
  }

  /** @param {number} number The counter moves only when the felt does. */
  async #go(number) {
    const asked = ++this.#asked;
    try {
      const view = await this.api.viewAt(this.#steps[number - 1].seq, BRIEFLY);
      if (asked === this.#asked) this.#show(number, view);
    } catch (error) {
      if (!(error instanceof VingtunError)) throw error;
      if (asked !== this.#asked) return;
      this.#stepper.show(this.#shown, this.#steps);
      this.#place.textContent = `Step ${number} did not come. This is still step ${this.#shown}.`;
    }
  }

  /**
   * @param {number} number
   * @param {View} view
   */
  #show(number, view) {
    const { seq, caption } = this.#steps[number - 1];
    this.#shown = number;
    this.#stepper.show(number, this.#steps);
    this.#place.textContent = `Step ${number} of ${this.#steps.length}, event ${seq}.`;
    drawFelt(view, { caption, replay: true });
  }

  /** @param {boolean} replaying */
  #showing(replaying) {
    part("#replay").hidden = !replaying;
    part("#controls").hidden = replaying;
    this.director.lend(replaying);
  }
}
