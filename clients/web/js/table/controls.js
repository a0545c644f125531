// The panel under the felt: what the player is asked, and a control for each answer on offer. It
// keeps its size whatever it holds, so that nothing moves under a finger. It always tells of the
// latest view, however far behind the cards on the felt are.

import { button, el, fill, part, refill } from "../dom.js";
import { dismiss } from "../notices.js";
import { goTo } from "../session.js";
import { answeredWords, nextUp, promptWords, repeatWords, waitingWords } from "../words/prompts.js";
import { TooLate } from "../words/troubles.js";
import { countdown } from "./countdown.js";
import { Door, homeLink } from "./door.js";
import { listenForKeys } from "./keys.js";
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
  #mover = new Mover((off) => {
    this.#box.disabled = off;
    this.bar.turnOff(off);
  });
  #shown = "";
  /** @type {View | undefined} The latest. */
  #view;
  /** @type {Scene | undefined} The felt's, once it has caught up with that view. */
  #scene;
  /** @type {Seat | undefined} */
  #seat;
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
    listenForKeys(this.#box);
  }

  /**
   * @param {View} view As soon as it comes.
   * @param {Seat} seat
   */
  follow(view, seat) {
    // A refusal was about the prompt that has gone.
    if (turnOf(view)?.prompt_id !== (this.#view && turnOf(this.#view)?.prompt_id)) dismiss("move");
    [this.#seat, this.#view, this.#scene, this.#stop] = [seat, view, undefined, undefined];
    // By then the felt has caught up, unless it has something to show.
    queueMicrotask(() => this.#scene || this.#redraw());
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
    this.bar.follow();
    this.#show(this.#stop, null);
  }

  /**
   * @param {View} view
   * @param {Scene} scene
   */
  draw(view, scene) {
    if (view !== this.#view) return;
    this.#scene = scene;
    this.#redraw();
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
    const hadFocus = (you && focus === document.body) || this.#box.contains(focus);
    fill(this.#box, title, words, row);
    this.#box.dataset.prompt = String(prompt?.id ?? "");
    // Never on a move: a second press of Enter must not answer the next prompt.
    if (hadFocus) title.focus({ preventScroll: true });
  }

  /**
   * @param {HTMLElement} title
   * @param {HTMLElement} words
   */
  #reword(title, words) {
    refill(part("#controls h2"), ...title.childNodes);
    if (!words.isEqualNode(part("#controls .help"))) part("#controls .help").replaceWith(words);
  }

  /**
   * @param {View} view
   * @param {Scene | undefined} scene
   * @returns {Panel}
   */
  #panel(view, scene) {
    const own = view.seats.find(({ seat }) => seat === view.you?.seat);
    if (!own || !view.you) return this.door.panel(view);
    const { prompt, actions } = view.you;
    const turn = turnOf(view);
    if (turn) return this.#asking(view, turn, prompt);
    // How the round went is for the cards to tell.
    if (!scene && !view.you.actions.some(({ type }) => type === "start"))
      return { heading: view.waiting_on.length ? nextUp(view) : "Dealing…" };
    const broke = own.status === "cannot_cover" && !own.in_round;
    const starts = actions.filter(
      ({ type }) => type === "start" || (type === "sit_in" && !own.in_round),
    );
    const moves = broke ? this.bar.waysOn(view) : starts.map((offer) => this.#offer(view, offer));
    return { ...waitingWords(view, own, scene ?? view), moves };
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
    const view = this.#view;
    if (view && !this.#stop) this.#show(this.#panel(view, this.#scene), view.you);
  }
}

/** @param {View} view */
function turnOf({ waiting_on, you }) {
  return waiting_on.find(({ seat }) => seat === you?.seat);
}
