// The panel under the felt: what the player is asked, and a control for each answer on offer. It
// keeps its size whatever it holds, so that nothing moves under a finger.

import { button, el, fill, part, refill } from "../dom.js";
import { dismiss } from "../notices.js";
import { goTo } from "../session.js";
import { answeredWords, promptWords, repeatWords, waitingWords } from "../words/prompts.js";
import { TooLate } from "../words/troubles.js";
import { countdown } from "./countdown.js";
import { Door, homeLink } from "./door.js";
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
  /** @type {Seat | undefined} */
  #seat;
  /** @type {number | undefined} The seat's open prompt, which the screen may be behind. */
  #turn;
  /** @type {Panel | undefined} Why no move can be made. */
  #stop;
  /** @type {number | undefined} The prompt whose answer has been sent, and not refused. */
  #sending;

  /**
   * @param {import("../api.js").Api} api
   * @param {() => void} seated Called when the session has a new seat token.
   */
  constructor(api, seated) {
    this.api = api;
    this.door = new Door(api, {
      attempt: (it) => this.#mover.attempt(it),
      changed: () => this.#redraw(),
      seated,
    });
    this.bar = new SeatBar(api.session, (choice) => this.#act(choice));
  }

  /**
   * @param {View} view As soon as it comes.
   * @param {Seat} seat
   */
  follow(view, seat) {
    const turn = turnOf(view)?.prompt_id;
    // A refusal was about the prompt that has gone.
    if (turn !== this.#turn) dismiss("move");
    [this.#seat, this.#turn, this.#stop] = [seat, turn, undefined];
    this.bar.follow(view);
  }

  /** @param {Panel} panel It stands until the next view. A seat may still be given up. */
  stop(panel) {
    const leave = async () => {
      if (await this.#mover.attempt(() => this.api.leave()))
        goTo(homeLink(this.api.session) ?? "./");
    };
    const moves = [
      this.api.session.tokens.seat && button("Leave the table", leave, { class: "second" }),
    ];
    this.#stop = { ...panel, alert: true, moves };
    fill(part("#seat-bar"));
    this.#show(this.#stop, null);
  }

  /**
   * @param {View} view
   * @param {Scene} scene
   */
  draw(view, scene) {
    this.#drawn = { view, scene };
    if (!this.#stop) this.#show(this.#panel(view, scene), view.you);
  }

  /**
   * @param {Panel} panel
   * @param {View["you"]} you
   */
  #show({ heading, help, alert, moves = [] }, you) {
    const prompt = you?.prompt;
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
    if (hadFocus && you) title.focus({ preventScroll: true });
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
    if (this.#stop || !this.#drawn?.view.you || you?.prompt?.id === this.#drawn.view.you.prompt?.id)
      return;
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
    const turn = turnOf(view);
    if (turn) return this.#asking(view, turn, prompt);
    const broke = own.status === "cannot_cover" && !own.in_round;
    const starts = actions.filter(
      ({ type }) => type === "start" || (type === "sit_in" && !own.in_round),
    );
    const moves = broke ? this.bar.waysOn(view) : starts.map((offer) => this.#offer(view, offer));
    return { ...waitingWords(view, own, scene), moves };
  }

  /**
   * @param {View} view
   * @param {Schemas["WaitingOn"]} turn
   * @param {PromptView | null} prompt The library hides one that is answered, or asks for a share.
   * @returns {Panel}
   */
  #asking(view, { prompt_id, kind }, prompt) {
    const sent = this.#seat?.pending;
    if (sent?.prompt_id === prompt_id && prompt_id !== this.#sending) {
      const { label, ...words } = repeatWords(sent);
      const { type, amount, position, seat } = sent;
      const again = /** @type {Choice} */ ({ type, prompt_id, amount, position, seat });
      return { ...words, moves: [button(label, () => this.#act(again))] };
    }
    if (!prompt) return answeredWords(kind);
    const moves = prompt.actions.map((offer) => this.#offer(view, offer, prompt_id));
    return { ...promptWords(view, prompt), moves };
  }

  /**
   * @param {View} view
   * @param {Offer} offer
   * @param {number} [prompt_id]
   */
  #offer(view, offer, prompt_id) {
    return offerControl(view, offer, (details) =>
      this.#act({ type: offer.type, prompt_id, ...details }),
    );
  }

  /** @param {Choice} choice */
  async #act({ type, ...fields }) {
    this.#sending = fields.prompt_id;
    const done = await this.#mover.attempt(async () => {
      if ((await this.#seat?.act(type, fields))?.overtaken) throw new TooLate();
    });
    const release = () => {
      if (this.#sending === fields.prompt_id) this.#sending = undefined;
      this.#redraw();
    };
    // A failover can lose an answer that was taken, and then its prompt stays open.
    if (done) setTimeout(release, NEXT_VIEW_MILLIS);
    else release();
    return done;
  }

  #redraw() {
    if (this.#drawn) this.draw(this.#drawn.view, this.#drawn.scene);
  }
}

/** @param {View} view */
function turnOf({ waiting_on, you }) {
  return waiting_on.find(({ seat }) => seat === you?.seat);
}
