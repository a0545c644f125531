// A visitor who came with a public key: their player token, their wallet, and joining rooms.

import { uuid } from "../hex.js";
import { Problem, post, read } from "../http.js";
import { goTo, linkTo, Session } from "../session.js";
import { load, save } from "../storage.js";
import { GuestStore } from "./guest-store.js";

const LAST_KEY = "vingtun-home";
const LEADERS = 10;

export class Guest {
  #store;

  /** @param {string} key */
  constructor(key) {
    this.key = key;
    this.#store = new GuestStore(key);
  }

  /** @returns {string | null} That of the last home page which worked. */
  static lastKey() {
    return load(LAST_KEY);
  }

  /** The name that they last played under. */
  get name() {
    return this.#store.kept.name ?? "";
  }

  /** Nothing until they first play. */
  get token() {
    return this.#store.kept.token;
  }

  /** Find the guest that this browser already is in the key's app, if any. It makes none. */
  async arrive() {
    const { app } = await this.#read("rooms");
    await this.#store.open(app, works);
    save(LAST_KEY, this.key);
  }

  /** Become a guest, unless this browser is one already. Every tab gets the same one. */
  async enrol() {
    if (this.token) return;
    const { token } = await post("v1/guests", this.key, {}, this.#store.kept.request);
    if (!this.token) this.#store.keep({ token });
  }

  /** @param {string} token Its wallet is out of reach for good. */
  forget(token) {
    this.#store.forget(token);
  }

  /** @returns {Promise<Room[]>} */
  async rooms() {
    return (await this.#read("rooms")).rooms;
  }

  /** @param {string} name Whether a stranger with this key would still find that room. */
  async opensRoom(name) {
    /** @type {{ rooms: Room[] }} */
    const { rooms } = await read("v1/rooms", this.key).catch((error) => {
      if (error.passing) throw error;
      return { rooms: [] };
    });
    return rooms.some((room) => room.name === name);
  }

  /** @returns {Promise<Wallet>} */
  wallet() {
    return this.#read("players/me/wallet");
  }

  /** @returns {Promise<Schemas["PlayerSeat"][]>} */
  async seats() {
    return (await this.#read("players/me")).seats;
  }

  /** @returns {Promise<Schemas["RankedPlayer"][]>} */
  async leaders() {
    return (await this.#read(`leaderboard?limit=${LEADERS}`)).players;
  }

  /**
   * Take a seat in a room, or find the one that they have. Asking twice never takes two.
   * @param {string} room
   * @param {Schemas["NewRoomSeat"]} wish
   * @returns {Promise<Schemas["RoomSeat"]>}
   */
  async join(room, wish) {
    const path = `v1/rooms/${encodeURIComponent(room)}/seats`;
    // A limit on joins can last an hour, so the visitor is told of it and not kept waiting.
    const when = (/** @type {Problem} */ it) => it.passing && it.code !== "rate_limited";
    const seat = await post(path, this.token, wish, uuid(), { when });
    if (wish.name) this.#store.keep({ name: wish.name });
    return seat;
  }

  /**
   * @param {Schemas["RoomSeat"]} seat
   * @param {{ share?: boolean }} how Whether to offer the link for friends at once.
   */
  goToSeat({ table_id, token, player_id, table }, { share = false } = {}) {
    const session = new Session(table_id);
    session.sit(token, player_id);
    session.change((kept) => {
      kept.home = this.key;
      kept.seatedAt[token] = table.seq;
    });
    goTo(linkTo({ table: table_id, ...(share && { share: "" }) }));
  }

  /** @param {import("../links.js").Invitation} [invitation] */
  link(invitation) {
    const place = invitation && { room: invitation.room, join: invitation.tableId };
    return linkTo({ key: this.key, ...place });
  }

  /** @param {string} path */
  #read(path) {
    return read(`v1/${path}`, this.token ?? this.key);
  }
}

/** @param {string} token A player's. */
async function works(token) {
  try {
    await read("v1/players/me/wallet", token);
    return true;
  } catch (error) {
    if (error instanceof Problem && error.status === 401) return false;
    throw error;
  }
}

/**
 * What a seat in a room would cost this wallet: the room's usual sum, or all that there is.
 * @param {Room} room
 * @param {Wallet} wallet
 * @returns {number | undefined} Nothing where the room gives the chips.
 */
export function buyIn({ options, buy_in }, { balance }) {
  return options.wallet ? Math.max(Math.min(buy_in.default, balance), buy_in.min) : undefined;
}
