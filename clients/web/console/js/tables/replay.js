// A round on the felt, step by step. Each step is the service's own view of that moment.

import { button, el } from "../../../js/dom.js";
import { Stepper } from "../../../js/panels/stepper.js";
import { drawFelt } from "../../../js/table/felt.js";
import { Narrator } from "../../../js/table/narrator.js";
import { banner, sheet } from "../parts/layout.js";
import { persist } from "../parts/loading.js";
import { read, tablePath } from "../session.js";

const PAGE = 1000;

/** @typedef {{ seq: number, at: string, caption: string }} Step */

/**
 * @param {string} tableId
 * @param {Schemas["RoundDetail"]} round
 * @param {AbortSignal} signal
 * @returns {Promise<{ opening: View, steps: Step[] }>}
 */
export async function readSteps(tableId, { round, first_seq, last_seq, ended_at }, signal) {
  const path = tablePath(tableId);
  const opened = read(path, signal, { at: first_seq });
  const pages = Array.from({ length: Math.ceil((last_seq - first_seq + 1) / PAGE) }, (_, page) => {
    const after = first_seq - 1 + page * PAGE;
    return read(`${path}/events`, signal, { after, limit: Math.min(last_seq - after, PAGE) });
  });
  const [opening, ...answers] = await Promise.all([opened, ...pages]);
  /** @type {LogEvent[]} */
  const events = answers.flatMap((it) => it.events);
  // Later events of the same command may unseat the player, and take their cards away.
  const end = events.find(({ type }) => type === "round_ended") ?? events[events.length - 1];
  const narrator = new Narrator(opening);
  const steps = events.slice(0, events.indexOf(end) + 1).flatMap((event) => {
    const { told } = narrator.follow(event, []);
    return told ? [{ seq: event.seq, at: event.at, caption: told }] : [];
  });
  const caption = ended_at ? `How round ${round} ended.` : `Round ${round}, so far.`;
  return { opening, steps: [...steps, { seq: end.seq, at: end.at, caption }] };
}

export class Replay {
  #asking = new AbortController();
  #stepper = new Stepper((number) => this.show(number));
  #felt = el("section", { id: "felt", "aria-label": "The table" });
  #trouble = el("div", { class: "loaded" });
  #list = el("ol", { class: "story" });

  /**
   * @param {string} tableId
   * @param {Step[]} steps
   * @param {string | undefined} viewer The player whose view it is.
   * @param {AbortSignal} signal
   */
  constructor(tableId, steps, viewer, signal) {
    this.tableId = tableId;
    this.steps = steps;
    this.viewer = viewer;
    this.number = steps.length;
    signal.addEventListener("abort", () => this.#asking.abort());
    this.buttons = steps.map(({ at, caption }, index) => {
      // The slider is the keyboard's way through these.
      const step = button(caption, () => this.show(index + 1), { tabindex: -1 });
      step.prepend(el("small", {}, `${new Date(at).toLocaleTimeString()} `));
      return step;
    });
    this.#list.append(...this.buttons.map((it) => el("li", {}, it)));
    const player = el("div", { class: "replay" }, this.#felt, this.#stepper.element, this.#trouble);
    this.element = el("div", { class: "stage" }, player, sheet("Step by step", this.#list));
  }

  /** @param {number} number From 1. */
  async show(number = this.number) {
    this.number = number;
    this.#asking.abort();
    this.#asking = new AbortController();
    const { signal } = this.#asking;
    const { seq, caption } = this.steps[number - 1];
    this.#stepper.show(number, this.steps);
    this.#felt.ariaBusy = "true";
    const view = await persist(
      signal,
      () => read(tablePath(this.tableId), signal, { at: seq, as_player: this.viewer }),
      ({ detail }) => this.#trouble.replaceChildren(banner("bad", detail)),
    );
    if (!view || !this.#felt.isConnected) return;
    this.#felt.ariaBusy = null;
    this.#trouble.replaceChildren();
    drawFelt(view, { caption, replay: true });
    for (const [index, each] of this.buttons.entries())
      each.ariaCurrent = index === number - 1 ? "step" : null;
    // Not `scrollIntoView`, which would move the page as well.
    this.#list.scrollTop = this.buttons[number - 1].offsetTop - this.#list.clientHeight / 2;
  }
}
