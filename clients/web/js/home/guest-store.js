// What this browser keeps about a guest. It is kept by service and app, so that the wallet is
// still there when the site changes its public key.

import { hex, uuid } from "../hex.js";
import { load, namesAfter, save } from "../storage.js";

const APP_OF_KEY = "vingtun-app:";
const BY_APP = `vingtun-player:${new URL(".", location.href)}:`;
// Where an earlier release kept a guest.
const BY_KEY = "vingtun-guest:";

/**
 * @typedef {object} Kept
 * @property {string} [request] The idempotency key with which the guest is, or will be, made.
 * @property {string} [token]
 * @property {string} [name]
 */

export class GuestStore {
  /** @param {string} key */
  constructor(key) {
    this.key = key;
  }

  /** @returns {Kept} */
  get kept() {
    return load(this.#entry) ?? {};
  }

  /** @param {Kept} changes */
  keep(changes) {
    save(this.#entry, { ...this.kept, ...changes });
  }

  /**
   * Note the key's app, and take over a guest of that app whom the browser has under a key.
   * @param {string} app
   * @param {(token: string) => Promise<boolean>} works Whether this service knows a token.
   */
  async open(app, works) {
    save(APP_OF_KEY + this.key, app);
    const entry = BY_APP + app;
    // A token begins with its app's name, so no other app's is sent to be tried.
    const start = `vpt_${hex(new TextEncoder().encode(app))}_`;
    for (const key of new Set([this.key, ...namesAfter(BY_KEY)])) {
      const older = load(BY_KEY + key);
      if (load(entry)?.token || !older?.token?.startsWith(start)) continue;
      // It is copied and not moved, or an older page that is still open would make a new guest.
      if ((await works(older.token)) && !load(entry)?.token) save(entry, older);
    }
    // Stored well before any Play, since one tab sees another's writes only after a moment.
    if (!this.kept.request) this.keep({ request: uuid() });
  }

  /** @param {string} token Every copy goes, and a newer guest whom another tab has made stays. */
  forget(token) {
    for (const prefix of [BY_APP, BY_KEY])
      for (const entry of namesAfter(prefix).map((name) => prefix + name))
        if (load(entry).token === token) save(entry, { name: load(entry).name, request: uuid() });
  }

  /** A browser that had a guest under each of two keys still reaches both wallets. */
  get #entry() {
    const byKey = BY_KEY + this.key;
    return load(byKey)?.token ? byKey : BY_APP + load(APP_OF_KEY + this.key);
  }
}
