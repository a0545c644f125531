// The home page: its parts, keeping them up to date, and what its buttons do.

import { button, el, fill, part, pause, refill, showScreen } from "../dom.js";
import { VingtunError } from "../library.js";
import { dismiss, notify } from "../notices.js";
import { backOff } from "../service.js";
import { refusalWords, Told } from "../words/troubles.js";
import { heroArt } from "./art.js";
import { askHouseRules, hostMayChoose } from "./hosting.js";
import { resume, sitDown } from "./joining.js";
import { askLimits } from "./limits.js";
import { readLobby } from "./lobby.js";
import { NameField } from "./name.js";
import { breakCard, gamesInHand, invitationCard, roomCard } from "./rooms.js";
import { PastRounds } from "./rounds.js";
import { drawKnownTables, drawSignpost } from "./signpost.js";
import { leaderboard, rankCard, spentCard, walletCard } from "./standing.js";
import { askWhichWallet, offerWalletLink } from "./wallets.js";

const REFRESH_MILLIS = 4000;
const PROMISES = [
  ["Sealed first", "The house commits to each shuffle before a card is dealt."],
  ["Checked as you play", "Your browser checks what you see against the table's signed record."],
  ["Proved with a link", "Send a round to anyone, and they can check and replay it."],
];

/** @typedef {import("./lobby.js").Lobby} Lobby */
/** @typedef {import("../library.js").Player} Player */

export class Home {
  /** @type {Lobby | undefined} */
  #lobby;
  /** Counts readings, so that a slow answer is not drawn over a later one. */
  #readings = { asked: 0, drawn: 0 };
  #name = new NameField();
  #rounds = new PastRounds();
  /** @type {import("./rooms.js").Ways} */
  #ways = {
    play: (room) => this.#busy(() => this.#sit(room, {})),
    host: (room) => this.#busy(() => this.#host(room)),
    accept: (room) => this.#busy(() => this.#sit(room, { table_id: this.invitation?.tableId })),
    resume: (room) => this.#withPlayer((player) => resume(this.guest, player, room)),
  };

  /**
   * @param {import("./guest.js").Guest} guest
   * @param {{ invitation?: import("../links.js").Invitation, cutShort?: boolean }} link
   */
  constructor(guest, { invitation, cutShort } = {}) {
    if (cutShort)
      notify(
        "link",
        "This link was cut short, so it does not lead to your friend's table. Ask for it again, or choose a game.",
      );
    this.guest = guest;
    this.invitation = invitation;
    layOut(this.#name.element, this.#rounds.element);
  }

  async run() {
    for (let failures = 0; ; ) {
      try {
        if (!document.hidden || !this.#lobby) await this.#refresh();
        failures = 0;
        dismiss("connection");
        await pause(REFRESH_MILLIS);
      } catch (error) {
        if (!(error instanceof VingtunError)) throw error;
        if (!error.transient) return drawSignpost("unknown_key");
        notify("connection", "The server is not answering. Trying again…");
        await backOff(++failures, error);
      }
    }
  }

  async #refresh() {
    const [reading, { version }] = [++this.#readings.asked, this.#name];
    const lobby = await readLobby(this.guest, this.invitation);
    if (reading < this.#readings.drawn) return;
    this.#readings.drawn = reading;
    if (!this.#lobby) this.guest.arrive();
    this.#name.follow(lobby, version);
    if (lobby.player?.id === this.#lobby?.player?.id) lobby.me ??= this.#lobby?.me;
    this.#lobby = lobby;
    this.#draw(lobby);
    this.#rounds.follow(lobby);
  }

  /** @param {Lobby} lobby */
  #draw(lobby) {
    const cards = lobby.rooms.map((room) => roomCard(room, lobby, this.#ways));
    const none = el("p", { class: "box" }, "No game is open now. Ask whoever sent you the link.");
    refill(part("#rooms"), ...(cards.length ? cards : [none]));
    const startAgain = () => this.#withPlayer((it) => it.forget().then(() => this.#refresh()));
    refill(
      part("#in-hand"),
      breakCard(lobby),
      this.invitation && invitationCard(this.invitation, lobby, this.#ways),
      ...gamesInHand(lobby, this.#ways),
      spentCard(lobby, startAgain),
    );
    refill(part("#wallet"), ...walletCard(lobby));
    refill(part("#rank"), ...rankCard(lobby));
    refill(part("#leaderboard"), ...leaderboard(lobby));
    refill(part("#account"), ...(lobby.player ? this.#accountButtons(lobby) : []));
    drawKnownTables(part("#known-tables"));
    showScreen("home");
  }

  /** @param {Lobby} lobby */
  #accountButtons({ otherWallets }) {
    const { guest } = this;
    const changed = () => this.#refresh();
    const switched = () => {
      this.#name.drop();
      return changed();
    };
    /** @type {(label: string, work: (player: Player) => unknown) => HTMLElement} */
    const way = (label, work) => button(label, () => this.#withPlayer(work), { class: "quiet" });
    return [
      way("Use on another device", (player) => offerWalletLink(guest, player)),
      way("Limits and breaks", (player) => askLimits(player, changed)),
      otherWallets && way("Switch wallet", (player) => askWhichWallet(guest, player, switched)),
    ];
  }

  /** @param {string} name */
  async #host(name) {
    const room = this.#room(name);
    if (!room || !hostMayChoose(room)) return this.#sit(name, { new_table: true });
    if (this.#name.require()) askHouseRules(room, (wish) => this.#sit(name, wish));
  }

  /**
   * @param {string} room
   * @param {import("./joining.js").Wish} wish
   */
  async #sit(room, wish) {
    const name = this.#name.require();
    if (!name) return;
    const terms = wish.table_id ? this.#lobby?.invited : this.#room(room);
    if (!terms) throw new Told("That game is no longer open.");
    await sitDown(this.guest, await this.guest.enrol(), room, terms, { ...wish, name });
  }

  /** @param {string} name */
  #room(name) {
    return this.#lobby?.rooms.find((each) => each.name === name);
  }

  /** @param {(player: Player) => unknown} work For the guest whose wallet is shown. */
  #withPlayer(work) {
    const player = this.#lobby?.player;
    return this.#busy(async () => player && work(player));
  }

  /** @param {() => Promise<unknown>} request */
  async #busy(request) {
    const page = part("#home");
    if (page.ariaBusy === "true") return;
    page.ariaBusy = "true";
    dismiss("move");
    try {
      await request();
    } catch (error) {
      notify("move", refusalWords(error));
      // Not awaited, or a press made on reading the refusal would be ignored. The loop reports a
      // server that is away.
      this.#refresh().catch(() => {});
    }
    page.ariaBusy = "false";
  }
}

/**
 * @param {HTMLElement} name
 * @param {HTMLElement} rounds
 */
function layOut(name, rounds) {
  /** @type {(id: string, label: string, dress?: string) => HTMLElement} */
  const section = (id, label, dress) => el("section", { id, class: dress, "aria-label": label });
  const promises = PROMISES.map(([what, how]) => el("li", {}, el("b", {}, what), ` ${how}`));
  fill(
    part("#home"),
    el(
      "div",
      { id: "hero" },
      el("h2", {}, "Blackjack whose rounds ", el("em", {}, "anyone can check")),
      heroArt(),
      el(
        "div",
        { id: "visitor" },
        name,
        section("wallet", "Your wallet"),
        section("rank", "Your rank"),
      ),
    ),
    section("in-hand", "Waiting for you"),
    section("rooms", "Rooms"),
    el("div", { id: "account", class: "moves" }),
    el(
      "div",
      { id: "records" },
      rounds,
      section("leaderboard", "Leaderboard", "box"),
      section("known-tables", "Your recent tables", "box"),
    ),
    el("ul", { id: "promises" }, ...promises),
  );
}
