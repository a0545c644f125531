// The line under the controls that says how far this browser can protect its player, and warns.

import { button, el, fill, part } from "../dom.js";
import { vingtun } from "../service.js";
import { keyId, standingWords } from "../words/fairness.js";

export class Fairness {
  #standing = "";
  /** @type {Set<string>} They stay, since what they tell of cannot be undone. */
  #warnings = new Set();
  /** @type {HTMLElement | undefined} */
  #question;

  /**
   * @param {View} view
   * @param {string | null} unprotected Why this browser can sign nothing.
   */
  follow(view, unprotected) {
    const standing = standingWords(view, unprotected);
    if (standing === this.#standing) return;
    this.#standing = standing;
    this.#draw();
  }

  /** @param {string} words */
  warn(words) {
    if (this.#warnings.has(words)) return;
    this.#warnings.add(words);
    this.#draw();
  }

  /**
   * @param {string} key One that is not pinned.
   * @returns {Promise<void>} Resolves once the player has accepted it.
   */
  askToTrust(key) {
    const change = `The server's signing key has changed, to ${keyId(key)}.`;
    const why =
      "A new secret does that, and so does an impostor. Ask whoever runs it. Until you trust the key, this browser verifies nothing, and makes no move.";
    return new Promise((resolve) => {
      const trust = async () => {
        await vingtun.trust(key);
        this.#question = undefined;
        this.#draw();
        resolve();
      };
      this.#question = el(
        "div",
        { class: "warning" },
        el("p", {}, `${change} ${why}`),
        button("Trust the new key", trust, { class: "quiet" }),
      );
      this.#draw();
    });
  }

  #draw() {
    /** @type {HTMLElement[]} */
    const warnings = [...this.#warnings].map((words) => el("p", { class: "warning" }, words));
    if (this.#question) warnings.unshift(this.#question);
    // On a phone this line is below the screen.
    part("#more").classList.toggle("alarm", warnings.length > 0);
    part("#more").textContent = warnings.length ? "Warning ↓" : "More ↓";
    fill(part("#fairness"), ...(warnings.length ? warnings : [this.#standing]));
  }
}
