// What a seat may do unasked: sit out, buy more chips, and leave. These have a row of their own, in
// which each keeps its place, and the last two ask first.

import { button, el, fill, part } from "../dom.js";
import { Guest } from "../home/guest.js";
import { goTo } from "../session.js";
import { costOfLeaving } from "../words/leaving.js";
import { count } from "../words/plain.js";
import { homeLink } from "./door.js";
import { amountForm } from "./rack.js";

export class SeatBar {
  #dialog = /** @type {HTMLDialogElement} */ (part("#asking"));
  #cost = el("p");
  /** @type {View | undefined} */
  #view;
  #off = false;
  // They are kept and never drawn again, so whichever has the focus keeps it.
  #buy = this.#button("More chips", () => this.#askAmount());
  #toggle = this.#button("Sit out", () =>
    this.send({ type: this.#offered("sit_in") ? "sit_in" : "sit_out" }),
  );
  #leave = this.#button("Leave", () => this.#askToLeave());

  /**
   * @param {import("../session.js").Session} session
   * @param {(choice: Choice) => Promise<boolean>} act
   */
  constructor(session, act) {
    this.session = session;
    fill(part("#seat-bar"), this.#buy, this.#toggle, this.#leave);
    /** @param {Choice} choice */
    this.send = (choice) => {
      this.#dialog.close();
      return act(choice);
    };
  }

  /** @param {boolean} off Not `disabled`, which would drop the focus. */
  turnOff(off) {
    this.#off = off;
    for (const each of part("#seat-bar").children) each.ariaDisabled = String(off);
  }

  /** @param {View} [view] With none, there is nothing to press. */
  follow(view) {
    this.#view = view;
    const own = view?.seats.find(({ seat }) => seat === view.you?.seat);
    const focus = document.activeElement;
    this.#buy.hidden = !this.#offered("buy_in");
    this.#toggle.hidden = !this.#offered("sit_in") && !this.#offered("sit_out");
    this.#toggle.textContent = this.#offered("sit_in") ? "Sit in" : "Sit out";
    this.#leave.hidden = !this.#offered("leave");
    if (focus?.matches("#seat-bar [hidden]")) part("#controls h2").focus({ preventScroll: true });
    // Play goes on behind the question, and so its answer changes.
    if (view && own) this.#cost.textContent = costOfLeaving(view, own);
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

  /** @param {string} type */
  #offered(type) {
    return Boolean(this.#view?.you?.actions.some((offer) => offer.type === type));
  }

  /**
   * @param {string} label
   * @param {() => unknown} press
   */
  #button(label, press) {
    return button(label, () => this.#off || press(), { class: "quiet", hidden: true });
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
      bounds.max > 0 && amountForm("buy_in", bounds, options, options.starting_chips || min, buy),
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
