// A proof's round on the table's own felt. It opens on the result, and can be stepped through.

import { el, part } from "../dom.js";
import { Stepper } from "../panels/stepper.js";
import { drawFelt } from "../table/felt.js";
import { Narrator } from "../table/narrator.js";

/** @typedef {import("../library.js").ProofStep} ProofStep */

export class ProofReplay {
  #stepper = new Stepper((number) => this.#show(number));
  element = el("div", { class: "round" }, part("#felt"), this.#stepper.element);

  /** @param {ProofStep[]} steps */
  constructor(steps) {
    const narrator = new Narrator(sceneOf(steps[0].view));
    this.steps = steps.flatMap(({ event, view }) => {
      const { told } = narrator.follow(event, []);
      return told ? [{ view, caption: told }] : [];
    });
    const { event, view } = steps[steps.length - 1];
    const ended = event.type === "round_ended";
    const caption = ended ? `How round ${view.round} ended.` : "The next event is impossible.";
    this.steps.push({ view, caption });
  }

  /** Once it is on the screen. */
  begin() {
    this.#show(this.steps.length);
  }

  /** @param {number} number */
  #show(number) {
    const { view, caption } = this.steps[number - 1];
    this.#stepper.show(number, this.steps);
    drawFelt(sceneOf(view), { caption, replay: true });
  }
}

/**
 * What a proof cannot tell is left out, as a balance is, or blank.
 * @param {ProofStep["view"]} view
 */
function sceneOf(view) {
  const seats = view.seats.map((it) => {
    const player_id = it.player_id ?? `seat:${it.seat}`;
    return { ...it, player_id, name: null, bot: null, status: "in_play" };
  });
  const blank = { name: null, room: null, you: null, next_round_at: null, rounds_left: null };
  const scene = { ...view, ...blank, status: "playing", bids: [], seats };
  return /** @type {View} */ (/** @type {unknown} */ (scene));
}
