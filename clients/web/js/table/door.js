// The panel for a visitor with no seat: taking one, watching, or how their game ended. It always
// offers a way on.

import { button, el, form } from "../dom.js";
import { Guest } from "../home/guest.js";
import { playAgain } from "../home/joining.js";
import { newIdempotencyKey, VingtunError } from "../library.js";
import { LAST_NAME, load, save } from "../storage.js";
import { farewellWords, nextTableWords } from "../words/leaving.js";
import { count, sentences } from "../words/plain.js";
import { LINK_TROUBLES, Told } from "../words/troubles.js";
import { findBars, findDeparture, findResult } from "./departure.js";

// Within the 24 hours for which the server knows a repeat.
const REPEAT_MILLIS = 23 * 3600_000;

/** @typedef {import("./controls.js").Panel} Panel */

export class Door {
  /** @type {import("../words/troubles.js").LinkTrouble | undefined} Why they can only watch. */
  trouble;
  /** @type {Map<string, import("./departure.js").Departure | null>} By seat token; null while asking. */
  #departures = new Map();

  /**
   * @param {import("../api.js").Api} api
   * @param {object} controls
   * @param {(request: () => Promise<unknown>) => Promise<boolean>} controls.attempt
   * @param {() => void} controls.changed Called when the panel has more to say.
   * @param {() => void} controls.seated Called when the session has a new token to use.
   */
  constructor(api, controls) {
    this.api = api;
    this.session = api.session;
    this.controls = controls;
  }

  /** Ask again for a seat whose answer never came. The server gives the same one. */
  async finishSeating() {
    const { seating } = this.session.kept;
    const { invite, seat } = this.session.tokens;
    if (!seating || Date.now() - seating.sentAt > REPEAT_MILLIS || !(invite ?? seat)) return;
    if (seat === seating.replaces) await this.controls.attempt(() => this.#takeSeat(seating));
  }

  /**
   * @param {View} view
   * @returns {Panel}
   */
  panel(view) {
    const { seat, invite } = this.session.tokens;
    if (seat) return this.#farewell(view, seat);
    const onward = this.#onward();
    if (view.status === "closed")
      return { heading: "The table is closed", help: this.#afterwards(), moves: [onward] };
    const ownSeat = this.#ownSeat(view);
    if (ownSeat) return ownSeat;
    const trouble = this.trouble && LINK_TROUBLES[this.trouble];
    if (trouble && !invite)
      return { ...trouble, help: `${trouble.help} Meanwhile you can watch.`, moves: [onward] };
    if (!invite)
      return {
        heading: "You are watching",
        help: "To play here, ask the host for an invite.",
        moves: [onward],
      };
    if (!view.invite_open)
      return { heading: "The table is closing", help: "It seats nobody new.", moves: [onward] };
    if (isFull(view)) {
      const help = "You can watch, and will be offered a seat here as soon as one is free.";
      return { heading: "The table is full", help, moves: [onward] };
    }
    const chips = view.options.starting_chips;
    const help = sentences(
      trouble && `${trouble.heading}. You can sit down as a new guest.`,
      chips && `You are given ${count(chips, "chip")} to play with.`,
    );
    return { heading: "Take a seat", help, moves: [this.#seatingForm(invite)] };
  }

  /**
   * @param {View} view
   * @param {string} token
   * @returns {Panel}
   */
  #farewell(view, token) {
    if (!this.#departures.has(token)) this.#inquire(view, token);
    const departure = this.#departures.get(token);
    if (!departure) return { heading: "Adding up your chips…" };
    const { heading, help } = farewellWords(view, departure);
    const { home } = this.session.kept;
    if (home && view.room) return this.#again(view, new Guest(home), departure, { heading, help });
    // The old token seats the same player again. One who was removed needs a new invite.
    const { reason, invitedSince } = departure;
    const pass = reason === "removed" ? invitedSince && this.session.tokens.invite : token;
    if (pass && view.invite_open && !isFull(view))
      return { heading, help, moves: [this.#seatingForm(pass)] };
    return { heading, help: sentences(help, this.#afterwards()), moves: [this.#onward()] };
  }

  /**
   * @param {View} view Of a room's table.
   * @param {Guest} guest
   * @param {import("./departure.js").Departure} departure
   * @param {Panel} words
   * @returns {Panel}
   */
  #again(view, guest, { onBreakUntil, roomClosed }, words) {
    if (onBreakUntil)
      return { ...words, moves: [this.#onward("second", "Your wallet and rounds")] };
    if (roomClosed) return { ...words, moves: [this.#onward()] };
    const { friends } = this.session.kept;
    const again = (as = friends) => this.controls.attempt(() => playAgain(guest, view, as));
    const ended = friends && ["closing", "closed"].includes(view.status);
    // If each friend pressed the gold button, each would get a table of their own.
    const move =
      ended && !friends.host
        ? button("Open a new table", () => again({ ...friends, host: true }), { class: "second" })
        : button("Play again", () => again());
    const help = sentences(words.help, ended && nextTableWords(friends.host));
    return { ...words, help, moves: [move, this.#onward("second")] };
  }

  /**
   * The panel says what it knows meanwhile, and what it cannot find out it leaves unsaid.
   * @param {View} view
   * @param {string} token
   */
  async #inquire(view, token) {
    /** @type {import("./departure.js").Departure} */
    let departure = {};
    const tell = () => {
      this.#departures.set(token, departure);
      this.controls.changed();
    };
    this.#departures.set(token, null);
    try {
      departure = await findDeparture(this.api, view);
      Object.assign(departure, await findBars(this.session, view));
      tell();
      departure.net = await findResult(this.api);
    } catch (error) {
      if (!(error instanceof VingtunError)) throw error;
    }
    tell();
  }

  #afterwards() {
    return homeLink(this.session) ? "" : "For another game, ask the host for a new link.";
  }

  #onward(kind = "", label = "Find another game") {
    const home = homeLink(this.session);
    return el("a", { class: `button ${kind}`, href: home ?? "./" }, home ? label : "Your tables");
  }

  /**
   * For a watcher whose browser has a seat here.
   * @param {View} view
   * @returns {Panel | undefined}
   */
  #ownSeat({ seats, waiting_on }) {
    const { tokens, players } = this.session.kept;
    const own = seats.find(({ player_id }) => player_id === players[tokens.seat ?? ""]);
    if (!own) return;
    const back = () => {
      this.session.hold({ ...this.session.tokens, ...tokens });
      this.controls.seated();
    };
    const due = waiting_on.some(({ seat }) => seat === own.seat);
    return {
      heading: due ? "It is your turn at this table" : "You are watching your own table",
      help: "A watch link hides your cards and your moves, and your clock still runs.",
      moves: [button("Back to your seat", back)],
    };
  }

  /** @param {string} token */
  #seatingForm(token) {
    const value = load(LAST_NAME);
    const input = el("input", { required: true, maxlength: 64, autocomplete: "nickname", value });
    input.addEventListener("input", () => save(LAST_NAME, input.value));
    const sit = () => {
      const [name, replaces] = [input.value.trim(), this.session.tokens.seat];
      const earlier = this.session.kept.seating;
      // One that is still unanswered may have been given a seat, so it goes first.
      const unanswered = earlier?.token === token && Date.now() - earlier.sentAt < REPEAT_MILLIS;
      const seating = unanswered
        ? earlier
        : { token, name, replaces, key: newIdempotencyKey(), sentAt: Date.now() };
      save(LAST_NAME, name);
      this.controls.attempt(() => this.#takeSeat(seating));
    };
    return form("Sit down", sit, el("label", {}, "Your name", input));
  }

  /** @param {import("../session.js").Seating} seating It is stored until it has been answered. */
  async #takeSeat(seating) {
    /** @param {typeof seating} [unanswered] */
    const keep = (unanswered) =>
      this.session.change((kept) => Object.assign(kept, { seating: unanswered }));
    keep(seating);
    try {
      const { token, player_id } = await this.api.takeSeat(seating);
      this.session.sit(token ?? "", player_id);
    } catch (error) {
      if (!(error instanceof VingtunError) || error.transient) throw error;
      keep();
      const byOldSeat = seating.token === seating.replaces;
      if (byOldSeat && error.code === "forbidden") return this.#sitByNewerInvite(seating, error);
      throw error;
    }
    keep();
    this.controls.seated();
  }

  /**
   * For a guest who was removed after they chose to leave. Only this refusal tells of that.
   * @param {import("../session.js").Seating} seating One whose old seat token was refused.
   * @param {Failure} refusal
   * @returns {Promise<void>}
   */
  async #sitByNewerInvite(seating, refusal) {
    const view = await this.api.view();
    // Then every seat token is refused, whoever holds it.
    if (!view.invite_open) throw refusal;
    const departure = await findDeparture(this.api, view, { removed: true });
    this.#departures.set(seating.token, { ...this.#departures.get(seating.token), ...departure });
    this.controls.changed();
    const { invite } = this.session.tokens;
    if (!invite || !departure.invitedSince)
      throw new Told("You were removed from this table. Ask the host for a new invite.");
    await this.#takeSeat({
      ...seating,
      token: invite,
      key: newIdempotencyKey(),
      sentAt: Date.now(),
    });
  }
}

/** @param {import("../session.js").Session} session The home page that this browser knows, if any. */
export function homeLink(session) {
  const key = session.kept.home ?? Guest.lastKey();
  return key ? new Guest(key).link() : undefined;
}

/** @param {View} view */
export function isFull({ seats, options }) {
  return seats.length >= options.max_seats;
}
