// The home page: rooms to join, the visitor's wallet, their game in hand and the leaderboard.

import { button, el, part, pause, refill, showScreen } from "../dom.js";
import { VingtunError } from "../library.js";
import { dismiss, notify } from "../notices.js";
import { backOff, ONCE } from "../service.js";
import { LAST_NAME, load } from "../storage.js";
import { refusalWords } from "../words/troubles.js";
import { gamesInHand, leaderboard, roomCard, roomTitle, walletCard } from "./cards.js";
import { buyIn } from "./guest.js";
import { drawKnownTables, drawSignpost } from "./signpost.js";

const REFRESH_MILLIS = 4000;
const LEADERS = 10;

export class Home {
  /** @type {import("./cards.js").Lobby | undefined} */
  #lobby;
  #name = el("input", { maxlength: 64, autocomplete: "nickname" });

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
    part("#visitor").prepend(el("label", {}, "Your name", this.#name));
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
    const lobby = await this.#readLobby();
    if (!this.#lobby) {
      this.#name.value = load(LAST_NAME) ?? "";
      this.guest.arrive();
    }
    this.#lobby = lobby;
    refill(part("#leaderboard"), ...(lobby.leaders ? leaderboard(lobby.leaders) : []));
    this.#draw(lobby);
  }

  /** @returns {Promise<import("./cards.js").Lobby>} */
  async #readLobby() {
    const player = await this.guest.find().catch((error) => {
      // Unless it is the link's own key that is refused, which the next read finds out.
      if (error.status !== 401) throw error;
      return error;
    });
    if (!player || player instanceof VingtunError) {
      const rooms = await this.guest.rooms();
      if (player) notify("link", "The server no longer knows your guest, so you will start again.");
      return { rooms, seats: [] };
    }
    const [wallet, rooms, leaders, seats] = await Promise.all([
      player.wallet(),
      player.rooms(),
      player.leaderboard({ limit: LEADERS }),
      // Seats are read from the books, which may be behind. "Play" finds a seat even so.
      player.request("GET", "/v1/players/me", ONCE).catch(() => this.#lobby),
    ]);
    return { player, wallet, rooms, leaders, seats: seats?.seats ?? [] };
  }

  /** @param {import("./cards.js").Lobby} lobby */
  #draw(lobby) {
    /** @type {import("./cards.js").Join} */
    const join = (room, wish) => this.#busy(() => this.#join(room, wish));
    const cards = lobby.rooms.map((room) => roomCard(room, lobby, join));
    const none = el("p", {}, "No room is open now. Ask whoever sent you the link.");
    refill(part("#rooms"), ...(cards.length ? cards : [none]));
    refill(part("#in-hand"), this.#invitationCard(lobby, join), ...gamesInHand(lobby, join));
    const startAgain = () => this.#busy(() => this.#startAgain(this.#lobby?.player));
    refill(part("#wallet"), ...walletCard(lobby, startAgain));
    drawKnownTables(part("#known-tables"));
    showScreen("home");
  }

  /**
   * @param {import("./cards.js").Lobby} lobby
   * @param {import("./cards.js").Join} join
   */
  #invitationCard({ rooms }, join) {
    if (!this.invitation) return;
    const { room: name, tableId } = this.invitation;
    const room = rooms.find((each) => each.name === name);
    const game = room ? `${roomTitle(room, rooms)} is waiting.` : "";
    return el(
      "div",
      { class: "box line" },
      el("p", {}, el("b", {}, "A friend invites you. "), game),
      button("Join your friend", () => join(name, { table_id: tableId })),
    );
  }

  /**
   * @param {string} name
   * @param {Schemas["NewRoomSeat"]} wish
   */
  async #join(name, wish) {
    this.#name.value = this.#name.value.trim();
    if (!wish.resume_only && !this.#name.value) return this.#askName();
    const room = this.#lobby?.rooms.find((each) => each.name === name);
    const player = await this.guest.enrol();
    const buy_in = room && buyIn(room, this.#lobby?.wallet ?? (await player.wallet()));
    const details = wish.resume_only ? {} : { name: this.#name.value, buy_in };
    const seat = await this.guest.join(player, name, { ...wish, ...details }).catch((error) => {
      throw wish.table_id ? this.#invitationFailed(error) : error;
    });
    if (wish.table_id && seat.table_id !== wish.table_id)
      throw new Error("You have a seat at another table of this game. Leave that one first.");
    if (wish.table_id) this.#endInvitation();
    this.guest.goToSeat(seat, { share: Boolean(wish.new_table) });
  }

  #askName() {
    notify("move", "Give a name first, so that the others know who you are.");
    this.#name.addEventListener("input", () => dismiss("move"), { once: true });
    this.#name.focus();
  }

  /** @param {unknown} error */
  #invitationFailed(error) {
    if (!(error instanceof VingtunError)) return error;
    if (error.code === "table_full")
      return new Error("Your friend's table is full. Try again later, or choose a game below.");
    if (!["table_closed", "not_found"].includes(error.code)) return error;
    this.#endInvitation();
    return new Error("Your friend's table has ended. Ask for a new link, or choose a game below.");
  }

  #endInvitation() {
    this.invitation = undefined;
    history.replaceState(null, "", this.guest.link());
  }

  /** @param {import("../library.js").Player} [player] The guest whose wallet is shown. */
  async #startAgain(player) {
    await player?.forget();
    await this.#refresh();
  }

  /** @param {() => Promise<void>} request */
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
