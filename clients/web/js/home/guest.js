// A visitor who came with a public key: the player that they are, and joining rooms.

import { VingtunError } from "../library.js";
import { ONCE, vingtun } from "../service.js";
import { goTo, linkTo, Session } from "../session.js";
import { LAST_NAME, load, save } from "../storage.js";

const LAST_KEY = "vingtun-home";

export class Guest {
  /** @param {string} key */
  constructor(key) {
    this.key = key;
  }

  /** @returns {string | null} That of the last home page which worked. */
  static lastKey() {
    return load(LAST_KEY);
  }

  /** Note that this key has led to a home page. */
  arrive() {
    save(LAST_KEY, this.key);
  }

  /** The player that this browser is in the key's app. Nobody, until they first play. */
  find() {
    return vingtun.findGuest(this.key);
  }

  /** Become a guest, unless this browser is one already. Every tab gets the same one. */
  enrol() {
    return vingtun.guest(this.key);
  }

  /** @returns {Promise<Room[]>} As a stranger with this key finds them. */
  async rooms() {
    return (await vingtun.request("GET", "/v1/rooms", { token: this.key, ...ONCE })).rooms;
  }

  /** @param {string} name */
  async opensRoom(name) {
    const rooms = await this.rooms().catch((error) => {
      if (!(error instanceof VingtunError) || error.transient) throw error;
      return [];
    });
    return rooms.some((room) => room.name === name);
  }

  /**
   * Take a seat in a room, or find the one that they have. The table's own page opens it.
   * @param {import("../library.js").Player} player
   * @param {string} room
   * @param {Schemas["NewRoomSeat"]} body
   * @returns {Promise<Schemas["RoomSeat"]>}
   */
  async join(player, room, body) {
    const seat = await player.request("POST", `/v1/rooms/${encodeURIComponent(room)}/seats`, {
      body,
    });
    if (body.name) save(LAST_NAME, body.name);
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
