// The key that signed a proof, and what vouches for it besides the link.

import { el } from "../dom.js";
import { ONCE, vingtun } from "../service.js";

const KEYS = /vingtun\+[0-9a-f]{8}\+[A-Za-z0-9+/]{44}/g;
const LONGEST_PASTE = 10_000;

/** @typedef {"asking" | "matches" | "differs" | "pinned" | "listed" | "changed" | "unknown"} Standing */

export class KeyCheck {
  /** @type {Standing} */
  #found = "asking";
  /** @type {Standing | undefined} */
  #pasted;
  #sources = el("ul");
  #comparison = el("p", { role: "status" });

  /**
   * @param {string} key
   * @param {() => void} changed
   */
  constructor(key, changed) {
    this.key = key;
    this.changed = changed;
    const field = el("input", {
      maxlength: LONGEST_PASTE,
      placeholder: "vingtun+…",
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: "false",
      oninput: () => this.#compare(field.value),
    });
    this.element = el(
      "section",
      { class: "key" },
      el("h3", {}, "Whose key is it?"),
      el(
        "p",
        {},
        "Anyone can sign a round with a key of their own, and link to a site of their own. So get the house's key from somewhere other than this link.",
      ),
      el("pre", { class: "command" }, key),
      this.#sources,
      el("label", {}, "Paste the house's key to compare", field),
      this.#comparison,
    );
  }

  get standing() {
    return this.#pasted ?? this.#found;
  }

  /** A link must not be able to pin a key, so this only reads. */
  async lookUp() {
    // Storage may be blocked and the service down, and the proof needs neither.
    const [pinned, listed] = await Promise.all([
      vingtun.pinnedKeys().catch(() => /** @type {string[]} */ ([])),
      listedKeys().catch(() => undefined),
    ]);
    const [isPinned, isListed] = [pinned.includes(this.key), listed?.includes(this.key)];
    if (isPinned) this.#found = "pinned";
    else if (isListed) this.#found = pinned.length ? "changed" : "listed";
    else this.#found = "unknown";
    const other = pinned.length ? "has pinned another key for this site" : "has pinned no key here";
    const listing = isListed ? "lists it" : "does not list it";
    this.#sources.append(
      el("li", {}, `This browser ${isPinned ? "has pinned it" : other}.`),
      el("li", {}, `This site, ${location.host}, ${listed ? listing : "did not give its keys"}.`),
    );
    this.changed();
  }

  /** @param {string} text It may be a whole list of keys, or wrapped by a mail program. */
  #compare(text) {
    /** @type {string[]} */
    const keys = text.replace(/\s/g, "").match(KEYS) ?? [];
    const same = keys.includes(this.key);
    this.#pasted = keys.length ? (same ? "matches" : "differs") : undefined;
    const notAKey = text.trim() && "That is not a whole key. One has the form of the key above.";
    const found = same ? "That is the same key." : "That is another key.";
    this.#comparison.textContent = keys.length ? found : notAKey;
    this.#comparison.className = keys.length ? (same ? "up" : "down") : "";
    this.changed();
  }
}

/** @returns {Promise<string[]>} */
async function listedKeys() {
  return (await vingtun.request("GET", "/v1/signing-keys", ONCE)).keys;
}
