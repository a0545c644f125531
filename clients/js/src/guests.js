// The guests that this device has at a service. They are kept by app, to outlast a public key.

import { fromHex, uuid } from "./bytes.js";
import { isOurs, VingtunError } from "./errors.js";

// Each reset of a developer's service leaves one more, and each costs a request.
const MOST_REFUSED_TO_TRY = 5;

/**
 * @typedef {object} Guest
 * @property {string} app
 * @property {string} key The public key that it came by.
 * @property {string | null} name
 * @property {string} [token] The only way to its wallet.
 * @property {string} [request] The idempotency key with which it is being made.
 * @property {boolean} [refused] The service did not know it, as with the wrong secret or store. It
 *   may again, once that is put right.
 * @property {boolean} [gone] Given up. It is kept even so, or adopting it again would bring it back.
 */

/** @typedef {{ id: string, token: string }} Identity */

export class Guests {
  /**
   * @param {import("./records.js").Records} records
   * @param {boolean} perName
   */
  constructor(records, perName) {
    this.records = records;
    this.http = records.http;
    this.perName = perName;
  }

  /**
   * @param {string} key
   * @param {string | null} name
   * @returns {Promise<Identity | null>}
   */
  async find(key, name) {
    const app = await this.#appOf(key);
    const all = await this.#edit();
    const known = this.#among(all, app, name);
    // One who had a guest under each of two keys still reaches both wallets.
    known.sort((a, b) => Number(b.key === key) - Number(a.key === key));
    known.push(...this.#among(all, app, name, true).slice(-MOST_REFUSED_TO_TRY));
    let refusal;
    for (const { token, refused } of known) {
      if (!token) continue;
      try {
        const identity = await identify(this.http, token);
        if (refused) await this.#note(token, { refused: false });
        return identity;
      } catch (error) {
        if (!isOurs(error) || !error.problem || error.status !== 401) throw error;
        await this.#note(token, { refused: true });
        if (!refused) refusal = error;
      }
    }
    if (refusal) throw refusal;
    return null;
  }

  /**
   * Every tab and process sends the request that the first one stored, and so gets the same guest.
   * @param {string} key
   * @param {string | null} name
   * @returns {Promise<Identity>}
   */
  async make(key, name) {
    const app = await this.#appOf(key);
    const stored = await this.#edit((guests) => {
      if (!this.#among(guests, app, name).length) guests.push({ app, key, name, request: uuid() });
    });
    const [{ token, request, name: first }] = this.#among(stored, app, name);
    if (token) return identify(this.http, token);
    /** @param {Guest[]} guests */
    const indexIn = (guests) => guests.findIndex((guest) => guest.request === request);
    const asking = { token: key, body: { name: first }, idempotencyKey: request };
    /** @type {Schemas["Guest"]} */
    const made = await this.http.request("POST", "/v1/guests", asking).catch(async (error) => {
      if (!error.transient)
        await this.#edit((all) => indexIn(all) < 0 || all.splice(indexIn(all), 1));
      throw error;
    });
    // A new player has nothing to lose by the keys of today, as when a service has been reset.
    const keys = await this.records.listedKeys();
    await this.records.player(made.player_id, (it) => it.keys.length || it.keys.push(...keys));
    const kept = await this.#edit((guests) => {
      const guest = { app, key, name: first, token: made.token };
      if (indexIn(guests) >= 0) guests[indexIn(guests)] = guest;
      else if (!this.#among(guests, app, name).length) guests.push(guest);
    });
    const winner = this.#among(kept, app, name)[0].token ?? made.token;
    return winner === made.token
      ? { id: made.player_id, token: winner }
      : identify(this.http, winner);
  }

  /**
   * @param {string} key
   * @param {string} token
   * @param {string | null} name
   */
  async adopt(key, token, name) {
    const guest = { app: appIn(token), key, name, token };
    await this.#edit((guests) => guests.some((it) => it.token === token) || guests.push(guest));
  }

  /**
   * Put a guest before the app's others, who are kept.
   * @param {string} key
   * @param {string} token
   * @param {string | null} name
   */
  async choose(key, token, name) {
    const app = appIn(token);
    const identity = await identify(this.http, token);
    // A guest outlasts the key that they came by, so one that is revoked will do.
    const keysApp = await this.#appOf(key).catch((error) => {
      if (!isOurs(error) || error.status !== 401) throw error;
      return app;
    });
    if (keysApp !== app) throw new VingtunError("forbidden", "That guest is of another app.");
    await this.#edit((guests) => {
      const others = guests.filter((it) => it.token !== token);
      guests.splice(0, guests.length, { app, key, name, token }, ...others);
    });
    return identity;
  }

  /** @param {string} key */
  async tokens(key) {
    const app = await this.#appOf(key);
    const kept = (await this.#edit()).filter((it) => it.app === app && !it.gone && !it.refused);
    return kept.flatMap(({ token }) => token ?? []);
  }

  /** @param {string} token */
  forget(token) {
    return this.#note(token, { gone: true });
  }

  /** @type {(token: string, facts: Partial<Guest>) => Promise<void>} */
  async #note(token, facts) {
    await this.#edit((guests) => {
      for (const guest of guests) if (guest.token === token) Object.assign(guest, facts);
    });
  }

  /** @param {string} key One that has since been revoked still leads to its guests. */
  async #appOf(key) {
    if (typeof key !== "string" || !key.trim().startsWith("vpk_"))
      throw new TypeError("A guest needs a public key, which begins with vpk_.");
    const known = (await this.#edit()).find((guest) => guest.key === key && guest.token);
    return known?.app ?? (await this.http.request("GET", "/v1/rooms", { token: key })).app;
  }

  /** @type {(guests: Guest[], app: string, name: string | null, refused?: boolean) => Guest[]} */
  #among(guests, app, name, refused = false) {
    const kept = guests.filter((it) => !it.gone && Boolean(it.refused) === refused);
    return kept.filter((it) => it.app === app && (!this.perName || it.name === name));
  }

  /** @param {(guests: Guest[]) => unknown} [alter] */
  async #edit(alter) {
    const blank = { guests: /** @type {Guest[]} */ ([]) };
    return (await this.records.edit("guests", blank, alter && ((it) => alter(it.guests)))).guests;
  }
}

/** @param {string} token A player's. */
function appIn(token) {
  const [, app] = /^vpt_((?:[0-9a-f]{2})+)_/.exec(token) ?? [];
  if (!app) throw new TypeError("That is not a player token.");
  return new TextDecoder().decode(fromHex(app));
}

/**
 * @param {import("./http.js").Http} http
 * @param {string} token A player's.
 * @returns {Promise<Identity>}
 */
export async function identify(http, token) {
  // Unlike the player's own route, this one does not wait for the books.
  const { player_id } = await http.request("GET", "/v1/players/me/wallet", { token });
  return { id: player_id, token };
}
