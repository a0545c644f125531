// The controls that step through a round: a slider between Previous and Next.

import { button, el } from "../dom.js";

export class Stepper {
  #slider = el("input", {
    type: "range",
    min: 1,
    "aria-label": "Step",
    oninput: () => this.#go(0),
  });
  #next = button("Next", () => this.#go(this.#isLast ? Number.NEGATIVE_INFINITY : 1));
  #isLast = false;
  element = el(
    "div",
    { class: "stepper" },
    button("Previous", () => this.#go(-1), { class: "second" }),
    this.#slider,
    this.#next,
  );

  /** @param {(number: number) => unknown} choose Given the step that is wanted, from 1. */
  constructor(choose) {
    this.choose = choose;
  }

  /**
   * @param {number} number
   * @param {{ caption: string }[]} steps
   */
  show(number, steps) {
    this.#slider.max = String(steps.length);
    this.#slider.valueAsNumber = number;
    this.#isLast = number === steps.length;
    this.#next.textContent = this.#isLast ? "Restart" : "Next";
    this.#slider.setAttribute("aria-valuetext", steps[number - 1].caption);
  }

  focus() {
    this.#slider.focus({ preventScroll: true });
  }

  /** @param {number} by */
  #go(by) {
    this.#slider.valueAsNumber = Math.max(this.#slider.valueAsNumber + by, 1);
    this.choose(this.#slider.valueAsNumber);
  }
}
