// The field that takes a time in words, and says how it read them.

import { el } from "../../../js/dom.js";
import { field } from "../parts/layout.js";
import { localTime, ZONE } from "../parts/times.js";
import { readWhen } from "./when.js";

const TYPING_MILLIS = 200;

export class WhenField {
  #input = el("input", {
    placeholder: "about nine last night",
    maxlength: 60,
    autocomplete: "off",
  });
  #reading = el("small", { id: "when-reading", role: "status" });
  element = el("div", { class: "when-field" }, field("When", this.#input), this.#reading);

  /**
   * @param {import("../address.js").Visit} visit
   * @param {() => unknown} changed
   */
  constructor({ query, signal }, changed) {
    // The address holds the moment too, since "last night" is another by tomorrow.
    const at = new Date(query.get("at") ?? Number.NaN);
    /** @type {Date | null} */
    this.at = Number.isNaN(at.getTime()) ? null : at;
    this.#input.value = (this.at && query.get("when")) || "";
    this.#input.setAttribute("aria-describedby", this.#reading.id);
    this.#tell();
    onceTyped(this.#input, signal, () => {
      this.at = readWhen(this.#input.value);
      this.#tell();
      changed();
    });
  }

  get query() {
    return { when: this.at && this.#input.value, at: this.at?.toISOString() };
  }

  #tell() {
    const unread = !this.at && Boolean(this.#input.value.trim());
    this.#reading.classList.toggle("trouble", unread);
    this.#reading.textContent = unread
      ? "Try “9pm yesterday”, “Tuesday 21:30” or “3 Jan 8am”."
      : this.at
        ? `${localTime(this.at)}, ${ZONE} time`
        : `Times are your own: ${ZONE}.`;
  }
}

/**
 * @param {HTMLInputElement} input
 * @param {AbortSignal} screen
 * @param {() => unknown} typed Called when the typing pauses.
 */
export function onceTyped(input, screen, typed) {
  /** @type {ReturnType<typeof setTimeout>} */
  let timer;
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => screen.aborted || typed(), TYPING_MILLIS);
  });
}
