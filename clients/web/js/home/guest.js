// A visitor who came with a public key: the player that they are, and what that key shows them.

import { ONCE, vingtun } from "../service.js";
import { linkTo, Session } from "../session.js";
import { load, save } from "../storage.js";
import { dateWords, Told } from "../words/troubles.js";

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

  /** @param {Session} session The guest whose seat that is, if this browser still is that guest. */
  static async at({ kept: { home }, player: id }) {
    if (!home || !id) return null;
    const player = await new Guest(home).find().catch((error) => {
      if (error.status !== 401) throw error;
      return null;
    });
    return player?.id === id ? player : null;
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
    return vingtun.guest(this.key).catch((error) => {
      const until = error.code === "limit_reached" && error.problem?.retry_at;
      if (!until) throw error;
      throw new Told(
        `This link has let in all the new guests that it can for now. Come back on ${dateWords(until)}.`,
      );
    });
  }

  /** @returns {Promise<Room[]>} As a stranger with this key finds them. */
  async rooms() {
    return (await vingtun.request("GET", "/v1/rooms", { token: this.key, ...ONCE })).rooms;
  }

  /**
   * @param {import("../links.js").Invitation} invitation
   * @param {string} token
   * @returns {Promise<Schemas["RoomTable"] | null>} Null once the table takes nobody new.
   */
  lookAt({ room, tableId }, token = this.key) {
    const path = `/v1/rooms/${encodeURIComponent(room)}/tables/${tableId}`;
    return vingtun.request("GET", path, { token, ...ONCE }).catch((error) => {
      if (error.status !== 404) throw error;
      return null;
    });
  }

  /**
   * Store a seat, for the table's own page to open.
   * @param {{ table_id: string, token: string, player_id: string, table: View }} seat
   * @param {import("../session.js").Friends} [friends]
   */
  keepSeat({ table_id, token, player_id, table }, friends) {
    const session = new Session(table_id);
    session.sit(token, player_id);
    session.change((kept) => {
      kept.home = this.key;
      kept.room = table.room ?? undefined;
      kept.friends ??= friends;
      kept.waiting = table.status === "waiting";
      kept.seatedAt[token] = table.seq;
    });
    return session;
  }

  /** @param {import("../links.js").Invitation} [invitation] */
  link(invitation) {
    const place = invitation && { room: invitation.room, join: invitation.tableId };
    return linkTo({ key: this.key, ...place });
  }
}

/** @param {Schemas["Limits"]} [limits] The end of a break, unless that has passed. */
export function onBreakUntil(limits) {
  const until = limits?.blocked_until;
  return until && Date.parse(until) > Date.now() ? until : undefined;
}
