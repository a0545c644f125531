// A control for each action that the view offers, and nothing else.

import { Problem, randomHex } from "../api.js";
import { button, el, fill, notify, part, pause } from "../dom.js";
import { actionLabel, chips, doing, promptWords, seatName } from "../words.js";
import { countdown } from "./countdown.js";

const DOUBLE_CLICK_MILLIS = 500;

export class Controls {
  #shown = "";
  #box = el("fieldset");
  /** @type {Promise<unknown>} */
  #pressed = Promise.resolve();

  /**
   * @param {import("../api.js").Api} api
   * @param {() => void} seated Called when the session has a new seat token.
   */
  constructor(api, seated) {
    this.api = api;
    this.seated = seated;
    fill(part("#controls"), this.#box);
  }

  /** @param {View} view */
  draw(view) {
    const { you } = view;
    const waiting = you && !you.prompt ? waitingWords(view) : "";
    const mayJoin = !you && view.invite_open && this.#hasInvite();
    // Drawing again would take the focus, and whatever was being typed.
    const shown = JSON.stringify([you, waiting, mayJoin, view.status === "closed"]);
    if (shown === this.#shown) return;
    this.#shown = shown;
    const heading = el("h2", { tabindex: -1 });
    const focus = document.activeElement;
    const hadFocus = focus === document.body || this.#box.contains(focus);
    const focusedLabel = focus?.closest(".unprompted") && focus.textContent;
    fill(this.#box, ...this.#contents(view, heading, waiting, mayJoin));
    this.#enable();
    this.#box.dataset.prompt = String(you?.prompt?.id ?? "");
    // Never on a move: a second press of Enter must not answer the next prompt.
    const same = [...this.#box.querySelectorAll("button")].find(
      (b) => b.textContent === focusedLabel,
    );
    if (hadFocus && you) (same ?? heading).focus({ preventScroll: true });
    if (you?.prompt) this.#box.scrollIntoView({ block: "nearest" });
  }

  /** @param {View} coming The view that will be drawn when the cards have stopped moving. */
  dealing({ you }) {
    if (!you || String(you.prompt?.id) === this.#box.dataset.prompt) return;
    this.#shown = this.#box.dataset.prompt = "";
    for (const stale of this.#box.querySelectorAll(".help, .moves > *")) stale.remove();
    this.#box.querySelector("h2")?.replaceChildren("Dealing…");
  }

  /**
   * @param {View} view
   * @param {HTMLElement} heading
   * @param {string} waiting
   * @param {boolean} mayJoin
   */
  #contents(view, heading, waiting, mayJoin) {
    if (mayJoin) return [fill(heading, "Take a seat"), this.#joining()];
    if (!view.you)
      return [fill(heading, view.status === "closed" ? "The table is closed" : "You are watching")];
    const { prompt, actions } = view.you;
    const starting = actions.filter(({ type }) => type === "start" || type === "sit_in");
    const others = actions.filter((offer) => !starting.includes(offer));
    const words = prompt && promptWords(prompt);
    const moves = (prompt?.actions ?? starting).flatMap((offer) =>
      this.#offer(view, offer, prompt?.id),
    );
    return [
      fill(heading, words?.heading ?? waiting, " ", prompt?.deadline && countdown(prompt.deadline)),
      words && el("p", { class: "help" }, words.help),
      el("div", { class: "moves" }, ...moves),
      el(
        "div",
        { class: "unprompted" },
        ...(prompt ? actions : others).flatMap((o) => this.#offer(view, o)),
      ),
    ];
  }

  /**
   * @param {View} view
   * @param {Offer} offer
   * @param {number} [prompt_id]
   * @returns {HTMLElement[]}
   */
  #offer(view, { type, min, max, step, bids }, prompt_id) {
    /** @param {object} details */
    const send = (details = {}) => this.#act(view, { type, prompt_id, ...details });
    if (bids) {
      return bids.map(({ seat, amount }) =>
        button(`Sell to ${seatName(view, seat)} for ${chips(amount)}`, () => send({ seat })),
      );
    }
    if (!min || !max) return [button(actionLabel(type), () => send())];
    const cutting = type === "cut";
    const value = cutting ? Math.ceil(max / 2) : min;
    const input = el("input", {
      type: cutting ? "range" : "number",
      required: true,
      min,
      max,
      step,
      value,
    });
    const bounds = max > 1e9 ? `${chips(min)} or more` : `${chips(min)} to ${chips(max)}`;
    const submit = () =>
      send(
        cutting
          ? { position: input.valueAsNumber, entropy: randomHex(16) }
          : { amount: input.valueAsNumber },
      );
    return [form(cutting ? "Where to cut" : `Chips, ${bounds}`, input, actionLabel(type), submit)];
  }

  #joining() {
    const input = el("input", { required: true, maxlength: 64, autocomplete: "nickname" });
    return form("Your name", input, "Sit down", () =>
      this.#busy(async () => {
        const { token } = await this.api.takeSeat(input.value);
        const { session } = this.api;
        session.hold({ ...session.tokens, seat: token ?? undefined });
        session.keepTokens();
        this.seated();
      }),
    );
  }

  /**
   * @param {View} view The one in which the action was offered.
   * @param {{ type: string, prompt_id?: number, position?: number, entropy?: string }} action
   */
  #act({ pack }, action) {
    const { session } = this.api;
    return this.#busy(async () => {
      session.witness((await this.api.act(action)).table);
      const { position, entropy } = action;
      // What we saw and sent, not what the server says that we did.
      if (pack && position && entropy) {
        const cut = { commitment: pack.commitment, position, entropy };
        session.change(({ cuts }) => Object.assign(cuts, { [pack.shuffle]: cut }));
      }
    });
  }

  /**
   * The controls stay off after a success, until the stream brings the view that follows it.
   * @param {() => Promise<void>} request
   */
  async #busy(request) {
    this.#box.disabled = true;
    this.#pressed = pause(DOUBLE_CLICK_MILLIS);
    this.#shown = "";
    notify("");
    try {
      await request();
    } catch (error) {
      const late =
        error instanceof Problem && ["stale_prompt", "not_your_turn"].includes(error.code);
      notify(late ? "That came too late: the table had moved on." : error);
      this.#enable();
    }
  }

  /** Not at once: the second half of a double click would land on the next prompt's button. */
  async #enable() {
    const pressed = this.#pressed;
    await pressed;
    if (pressed === this.#pressed) this.#box.disabled = false;
  }

  #hasInvite() {
    const { invite, seat } = this.api.session.tokens;
    return Boolean(invite ?? seat);
  }
}

/**
 * @param {string} label
 * @param {HTMLInputElement} input
 * @param {string} verb
 * @param {() => unknown} submit
 */
function form(label, input, verb, submit) {
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return el("form", { onsubmit }, el("label", {}, label, input), el("button", {}, verb));
}

/** @param {View} view */
function waitingWords(view) {
  const own = view.seats.find(({ seat }) => seat === view.you?.seat);
  const [turn] = view.waiting_on;
  if (own?.status === "sitting_out") return "You are sitting out";
  if (own?.status === "cannot_cover") return "You have too few chips to stake";
  if (own?.status === "leaving") return "You will leave when this round ends";
  if (own && !own.in_round && view.seats.some((seat) => seat.in_round))
    return "You play from the next round";
  if (view.next_round_at) return "The next round is about to begin";
  if (turn) return `Waiting for ${seatName(view, turn.seat)} ${doing(turn.kind)}`;
  return view.you?.actions.some(({ type }) => type === "start")
    ? "Ready when you are"
    : "You are seated";
}
