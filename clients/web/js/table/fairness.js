// The line under the controls that says whether this browser can protect its player, and warns.

import { button, el, fill, part } from "../dom.js";
import { pin, pinnedKeys } from "../fair/keys.js";
import { keyId, whyNoSignatures } from "../proof/receipts.js";
import { isJointCut } from "../proof/shares.js";

const PROTECTING =
  "Joint cut: this browser adds its own secret share to each shuffle that you stake on, and checks the server's signed log before each move.";

export class Fairness {
  #standing = "";
  /** @type {Set<string>} They stay, since what they tell of cannot be undone. */
  #warnings = new Set();
  #newKey = "";

  /** @param {() => void} trusted Called when the player has accepted a new key. */
  constructor(trusted) {
    this.trusted = trusted;
  }

  /** @param {View} view */
  follow({ options, you }) {
    const unable = `This page cannot protect your rounds, so you play with no share in the cut. ${whyNoSignatures}`;
    const standing = you && isJointCut(options) ? (whyNoSignatures ? unable : PROTECTING) : "";
    const trustedElsewhere = pinnedKeys().includes(this.#newKey);
    if (standing === this.#standing && !trustedElsewhere) return;
    if (trustedElsewhere) this.#newKey = "";
    this.#standing = standing;
    this.#draw();
  }

  /** @param {string} words */
  warn(words) {
    if (this.#warnings.has(words)) return;
    this.#warnings.add(words);
    this.#draw();
  }

  /** @param {string} key */
  keyChanged(key) {
    if (key === this.#newKey) return;
    this.#newKey = key;
    this.#draw();
  }

  #draw() {
    const warnings = [...this.#warnings].map((words) => el("p", { class: "warning" }, words));
    if (this.#newKey) warnings.unshift(this.#keyWarning(this.#newKey));
    // On a phone this line is below the screen.
    part("#more").classList.toggle("alarm", warnings.length > 0);
    part("#more").textContent = warnings.length ? "Warning ↓" : "More ↓";
    fill(part("#fairness"), ...(warnings.length ? warnings : [this.#standing]));
  }

  /** @param {string} key */
  #keyWarning(key) {
    const trust = () => {
      pin([key]);
      this.#newKey = "";
      this.#draw();
      this.trusted();
    };
    const change = `The server's signing key has changed, to ${keyId(key)} from ${keyId(pinnedKeys()[0] ?? "") ?? "none"}.`;
    const why =
      "A new secret does that, and so does an impostor. Ask whoever runs it. Until you trust the key, this browser verifies nothing, and makes no move in a joint cut.";
    return el(
      "div",
      { class: "warning" },
      el("p", {}, `${change} ${why}`),
      button("Trust the new key", trust, { class: "quiet" }),
    );
  }
}
