// What a seat may do unasked: sit out, buy more chips, and leave. These have a row of their own, in
// which each keeps its place, and the last two ask first.

import { button, el, fill, part, refill } from "../dom.js";
import { Guest } from "../home/guest.js";
import { goTo } from "../session.js";
import { costOfLeaving } from "../words/leaving.js";
import { actionLabel, count } from "../words/plain.js";
import { homeLink } from "./door.js";
import { amountForm } from "./offers.js";

// `start` is the main thing to do when it is offered, so the panel has it.
const ELSEWHERE = ["start", "buy_in", "leave"];

export class SeatBar {
  #dialog = /** @type {HTMLDialogElement} */ (part("#asking"));
  #cost = el("p");
  /** @type {View | undefined} */
  #view;

  /**
   * @param {import("../session.js").Session} session
   * @param {(choice: Choice) => Promise<boolean>} act
   */
  constructor(session, act) {
    this.session = session;
    /** @param {Choice} choice */
    this.send = (choice) => {
      this.#dialog.close();
      return act(choice);
    };
  }

  /** @param {View} view */
  follow(view) {
    this.#view = view;
    const offers = view.you?.actions ?? [];
    const own = view.seats.find(({ seat }) => seat === view.you?.seat);
    /** @param {string} type */
    const offered = (type) => offers.some((offer) => offer.type === type);
    const toggles = offers
      .filter(({ type }) => !ELSEWHERE.includes(type))
      .map(({ type }) =>
        button(type === "sit_in" ? "Sit in" : actionLabel(type), () => this.send({ type }), {
          class: "quiet",
        }),
      );
    refill(
      part("#seat-bar"),
      offered("buy_in") && button("More chips", () => this.#askAmount(), { class: "quiet" }),
      ...toggles,
      offered("leave") && button("Leave", () => this.#askToLeave(), { class: "quiet" }),
    );
    // Play goes on behind the question, and so its answer changes.
    if (own) this.#cost.textContent = costOfLeaving(view, own);
    else this.#dialog.close();
  }

  /** @param {View} view For a seat that cannot stake. */
  waysOn({ you }) {
    const mayBuy = you?.actions.some(({ type }) => type === "buy_in");
    const home = homeLink(this.session);
    const moveOn = () => this.#askToLeave(home);
    return [
      mayBuy && button("Buy more chips", () => this.#askAmount()),
      button(home ? "Leave for another game" : "Give up the seat", moveOn, {
        class: mayBuy && "second",
      }),
    ];
  }

  /** @param {string} [next] The link to go on to. */
  #askToLeave(next) {
    const go = async () => (await this.send({ type: "leave" })) && next && goTo(next);
    const stay = button("Stay", () => this.#dialog.close(), { autofocus: true });
    const leave = button("Leave the table", go, {
      class: "second",
    });
    this.#ask("Leave the table?", this.#cost, el("div", { class: "moves" }, stay, leave));
  }

  async #askAmount() {
    const { home } = this.session.kept;
    // A seat's token cannot read the wallet, so a player who came by a seat's link is not told.
    const wallet = home ? await walletOf(new Guest(home)) : null;
    const { you, options } = /** @type {View} */ (this.#view);
    const { min, max } = you?.actions.find(({ type }) => type === "buy_in") ?? {};
    if (!min || !max) return;
    const bounds = { min, max: Math.min(max, wallet?.balance ?? max), step: 1 };
    const buy = (/** @type {number} */ amount) => this.send({ type: "buy_in", amount });
    const empty = "Your wallet is empty. Leave the table, and you can start again as a new guest.";
    const source = wallet
      ? `Your wallet has ${count(wallet.balance, "chip")}.`
      : "They come from your wallet.";
    this.#ask(
      "More chips",
      el("p", {}, bounds.max ? source : empty),
      bounds.max > 0 && amountForm("buy_in", bounds, options.starting_chips || min, buy),
      button("Cancel", () => this.#dialog.close(), { class: "second" }),
    );
  }

  /**
   * @param {string} question
   * @param {import("../dom.js").Child[]} children
   */
  #ask(question, ...children) {
    fill(this.#dialog, el("h2", { id: "question" }, question), ...children);
    if (!this.#dialog.open) this.#dialog.showModal();
  }
}

/** @param {Guest} guest */
function walletOf(guest) {
  return guest
    .find()
    .then((player) => player?.wallet())
    .catch(() => null);
}
