// The visitor's name. An edit is kept at each key, and reaches the server once it is finished.

import { el } from "../dom.js";
import { VingtunError } from "../library.js";
import { dismiss, notify } from "../notices.js";
import { ONCE } from "../service.js";
import { LAST_NAME, load, NAME_UNSENT, save } from "../storage.js";
import { refusalWords } from "../words/troubles.js";

export class NameField {
  /** Counts changes, so that an answer from before one does not undo it. */
  version = 0;
  #input = el("input", { maxlength: 64, autocomplete: "nickname", value: load(LAST_NAME) });
  #saved = el("small", { class: "saved", role: "status" });
  #unsent = Boolean(load(NAME_UNSENT));
  /** @type {import("../library.js").Player | undefined} */
  #player;
  element = el("div", { id: "naming" }, el("label", {}, "Your name", this.#input), this.#saved);

  constructor() {
    this.#input.addEventListener("input", () => {
      save(LAST_NAME, this.#input.value);
      this.#saved.textContent = "";
      this.#mark(true);
    });
    this.#input.addEventListener("change", () => this.#send());
  }

  /** The name to play under. If there is none, the visitor is asked for one. */
  require() {
    const name = this.#input.value.trim();
    if (name) return name;
    notify("move", "Give a name first, so that the others know who you are.");
    this.#input.addEventListener("input", () => dismiss("move"), { once: true });
    this.#input.focus();
  }

  /**
   * @param {import("./lobby.js").Lobby} lobby
   * @param {number} version As it was when the lobby was asked for.
   */
  follow({ player, me }, version) {
    this.#player = player;
    if (document.activeElement === this.#input || version !== this.version) return;
    if (this.#unsent) this.#send();
    else if (me?.name) {
      this.#input.value = me.name;
      save(LAST_NAME, me.name);
    }
  }

  /** An edit was meant for the wallet that is being put aside. */
  drop() {
    this.#mark(false);
  }

  async #send() {
    const [name, { version }] = [this.#input.value.trim(), this];
    if (!this.#player || !this.#unsent) return;
    try {
      if (name)
        await this.#player.request("PUT", "/v1/players/me/name", { body: { name }, ...ONCE });
      if (name && version === this.version) this.#saved.textContent = "Saved";
    } catch (error) {
      if (!(error instanceof VingtunError)) throw error;
      // It is sent again with the next reading of the lobby.
      if (error.transient) return;
      notify("move", `Your name is not changed. ${refusalWords(error)}`);
    }
    if (version === this.version) this.#mark(false);
  }

  /** @param {boolean} unsent */
  #mark(unsent) {
    this.version++;
    this.#unsent = unsent;
    save(NAME_UNSENT, unsent);
  }
}
