// The panel under the felt: what the player is asked, and a control for each answer on offer. It
// keeps its size whatever it holds, so that nothing moves under a finger.

import { button, el, fill, part, refill } from "../dom.js";
import { asksForShare } from "../fair/joint-cut.js";
import { dismiss } from "../notices.js";
import { promptWords, repeatWords, waitingWords } from "../words/prompts.js";
import { isLate, refusalWords } from "../words/troubles.js";
import { countdown } from "./countdown.js";
import { Door } from "./door.js";
import { Mover } from "./mover.js";
import { offerControl } from "./offers.js";
import { SeatBar } from "./seat-bar.js";

const NEXT_VIEW_MILLIS = 5000;

/**
 * @typedef {object} Panel
 * @property {string} heading
 * @property {string} [help]
 * @property {boolean} [alert] Whether the help tells of a failure.
 * @property {import("../dom.js").Child[]} [moves]
 */

export class Controls {
  #box = /** @type {HTMLFieldSetElement} */ (part("#controls fieldset"));
  #mover = new Mover([this.#box, /** @type {HTMLFieldSetElement} */ (part("#seat-bar"))]);
  #shown = "";
  /** @type {{ view: View, scene: Scene } | undefined} What is on screen, unless cards are moving. */
  #drawn;
  /** @type {View | undefined} The one last received, which the screen may be behind. */
  #latest;
  /** @type {{ promptId: number, why: string } | null} The share that did not get through. */
  #unopened = null;
  /** @type {number | undefined} The prompt whose answer has been sent, and not refused. */
  #sending;

  /**
   * @param {import("../fair/sender.js").Sender} sender
   * @param {() => void} seated Called when the session has a new seat token.
   */
  constructor(sender, seated) {
    this.sender = sender;
    this.door = new Door(sender.api, {
      attempt: (it) => this.#mover.attempt(it),
      changed: () => this.#redraw(),
      seated,
    });
    this.bar = new SeatBar(sender.api.session, (view, action) => this.#act(view, action));
  }

  /** @param {View} view As soon as it comes: a share does not wait for cards to stop moving. */
  follow(view) {
    const [prompt, earlier] = [view.you?.prompt, this.#latest?.you?.prompt];
    this.#latest = view;
    this.bar.follow(view);
    if (prompt?.id === earlier?.id) return;
    // A refusal was about the prompt that has gone.
    dismiss("move");
    this.openShare();
  }

  /** Answer a prompt for the seat's share, if one is open. There is nothing to choose. */
  async openShare() {
    const [view, prompt] = [this.#latest, this.#latest?.you?.prompt];
    if (!view || !prompt || !asksForShare(prompt)) return;
    this.#failedShare(null);
    try {
      await this.sender.send(view, { type: "cut", prompt_id: prompt.id });
    } catch (error) {
      // Another tab of the same seat may have been first.
      this.#failedShare({ promptId: prompt.id, why: isLate(error) ? "" : refusalWords(error) });
    }
  }

  /**
   * @param {View} view
   * @param {Scene} scene
   */
  draw(view, scene) {
    this.#drawn = { view, scene };
    const prompt = view.you?.prompt;
    const { heading, help, alert, moves = [] } = this.#panel(view, scene);
    const title = el(
      "h2",
      { tabindex: -1 },
      el("span", {}, heading),
      " ",
      prompt?.deadline && countdown(prompt.deadline),
    );
    const row = el("div", { class: "moves", "data-kind": prompt?.kind }, ...moves);
    const words = el("p", { class: "help", role: alert && "alert" }, help);
    const shown = JSON.stringify([prompt, row.textContent]);
    if (!prompt || prompt.id !== this.#sending) this.#mover.enable();
    // New controls would take the focus, a press that has begun, and whatever was being typed.
    if (shown === this.#shown) return this.#reword(title, words);
    this.#shown = shown;
    const focus = document.activeElement;
    const hadFocus = focus === document.body || this.#box.contains(focus);
    fill(this.#box, title, words, row);
    this.#box.dataset.prompt = String(prompt?.id ?? "");
    // Never on a move: a second press of Enter must not answer the next prompt.
    if (hadFocus && view.you) title.focus({ preventScroll: true });
  }

  /**
   * @param {HTMLElement} title
   * @param {HTMLElement} words
   */
  #reword(title, words) {
    refill(part("#controls h2"), ...title.childNodes);
    if (!words.isEqualNode(part("#controls .help"))) part("#controls .help").replaceWith(words);
  }

  /** @param {View} coming The view that will be drawn when the cards have stopped moving. */
  dealing({ you }) {
    // A panel that is still true stays, or its buttons would go at each card of another's.
    if (!this.#drawn?.view.you || you?.prompt?.id === this.#drawn.view.you.prompt?.id) return;
    this.#drawn = undefined;
    this.#shown = this.#box.dataset.prompt = "";
    fill(this.#box, el("h2", { tabindex: -1 }, "Dealing…"));
  }

  /**
   * @param {View} view
   * @param {Scene} scene
   * @returns {Panel}
   */
  #panel(view, scene) {
    const own = view.seats.find(({ seat }) => seat === view.you?.seat);
    if (!own || !view.you) return this.door.panel(view);
    const { prompt, actions } = view.you;
    if (prompt) return this.#asking(view, prompt);
    const broke = own.status === "cannot_cover" && !own.in_round;
    const starts = actions.filter(
      ({ type }) => type === "start" || (type === "sit_in" && !own.in_round),
    );
    const moves = broke ? this.bar.waysOn(view) : starts.map((offer) => this.#offer(view, offer));
    return { ...waitingWords(view, own, scene), moves };
  }

  /**
   * @param {View} view
   * @param {PromptView} prompt
   * @returns {Panel}
   */
  #asking(view, prompt) {
    const words = promptWords(view, prompt, asksForShare(prompt));
    if (asksForShare(prompt)) {
      if (this.#unopened?.promptId !== prompt.id) return words;
      const moves = [button("Try again", () => this.openShare())];
      return { ...words, help: this.#unopened.why, alert: true, moves };
    }
    const sent = this.sender.bound(view);
    if (!sent || prompt.id === this.#sending)
      return { ...words, moves: prompt.actions.map((it) => this.#offer(view, it, prompt.id)) };
    const { label, help } = repeatWords(sent);
    return { ...words, help, moves: [button(label, () => this.#actOnScreen(sent))] };
  }

  /**
   * @param {View} view
   * @param {Offer} offer
   * @param {number} [prompt_id]
   */
  #offer(view, offer, prompt_id) {
    return offerControl(view, offer, (details) =>
      this.#actOnScreen({ type: offer.type, prompt_id, ...details }),
    );
  }

  /** @param {Action} action It is checked against the view on screen, which may be newer than its button. */
  #actOnScreen(action) {
    if (this.#drawn) this.#act(this.#drawn.view, action);
  }

  /**
   * @param {View} view
   * @param {Action} action
   */
  async #act(view, action) {
    this.#sending = action.prompt_id;
    const done = await this.#mover.attempt(() => this.sender.send(view, action));
    const release = () => {
      if (this.#sending === action.prompt_id) this.#sending = undefined;
      this.#redraw();
    };
    // A failover can lose an answer that was taken, and then its prompt stays open.
    if (done) setTimeout(release, NEXT_VIEW_MILLIS);
    else release();
    return done;
  }

  /** @param {{ promptId: number, why: string } | null} failure */
  #failedShare(failure) {
    if (failure === this.#unopened) return;
    this.#unopened = failure;
    this.#redraw();
  }

  #redraw() {
    if (this.#drawn) this.draw(this.#drawn.view, this.#drawn.scene);
  }
}
