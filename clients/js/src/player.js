// A player: their wallet, and the rooms that they may join.

import { Seat } from "./seat.js";

/** @typedef {import("../types.js").Player} Public */

/** @param {string} room */
function seatsPath(room) {
  return `/v1/rooms/${encodeURIComponent(room)}/seats`;
}

/** @implements {Public} */
export class Player {
  #client;
  #guests;
  #token;

  /**
   * @param {import("./client.js").Vingtun} client
   * @param {import("./guests.js").Guests} guests
   * @param {import("./guests.js").Identity} identity
   */
  constructor(client, guests, { id, token }) {
    this.#client = client;
    this.#guests = guests;
    this.id = id;
    this.#token = token;
  }

  // Not a field, which printing the player would show.
  get token() {
    return this.#token;
  }

  /** @type {Public["request"]} */
  request(method, path, options) {
    return this.#client.request(method, path, { token: this.token, ...options });
  }

  wallet() {
    return this.request("GET", "/v1/players/me/wallet");
  }

  async rooms() {
    return (await this.request("GET", "/v1/rooms")).rooms;
  }

  async leaderboard(query = {}) {
    return (await this.request("GET", "/v1/leaderboard", { query })).players;
  }

  async games() {
    return (await this.request("GET", "/v1/players/me")).seats;
  }

  /** @type {Public["join"]} */
  async join(room, body = {}) {
    const { table_id, token } = await this.request("POST", seatsPath(room), { body });
    return this.seat(table_id, token);
  }

  /** @type {Public["seat"]} */
  async seat(tableId, token) {
    const seat = await this.#client.seat(tableId, token, { playerId: this.id });
    const [{ room }, body] = [seat.view, { move_only: true }];
    if (room && seat instanceof Seat)
      Seat.letMove(seat, () => this.request("POST", seatsPath(room), { body, attempts: 1 }));
    return seat;
  }

  /** @type {Public["setLimits"]} */
  setLimits(body) {
    return this.request("PUT", "/v1/players/me/limits", { body });
  }

  forget() {
    return this.#guests.forget(this.token);
  }
}
