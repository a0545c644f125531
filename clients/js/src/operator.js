// Running an app with its key: players, their wallets and limits, and the books.

/** @typedef {import("../types.js").Operator} Public */

/** @param {string} id */
const playerPath = (id) => {
  // A URL folds these away, and the request would reach another route.
  if (/^\.{0,2}$/.test(id)) throw new TypeError(`No player has the id "${id}".`);
  return `/v1/players/${encodeURIComponent(id)}`;
};

/** @implements {Public} */
export class Operator {
  #http;
  #token;

  /**
   * @param {import("./http.js").Http} http
   * @param {string} key
   */
  constructor(http, key) {
    this.#http = http;
    this.#token = key;
  }

  /** @type {Public["request"]} */
  request(method, path, options) {
    return this.#http.request(method, path, { token: this.#token, ...options });
  }

  /** @type {Public["csv"]} */
  csv(path, query) {
    return this.#http.download(path, { token: this.#token, query }, { Accept: "text/csv" });
  }

  players(query = {}) {
    return this.request("GET", "/v1/players", { query });
  }

  /** @type {Public["player"]} */
  async player(id) {
    return this.request("GET", playerPath(id));
  }

  /** @type {Public["adjust"]} */
  async adjust(id, fields) {
    const body = { existing_only: true, ...fields };
    return this.request("POST", `${playerPath(id)}/wallet/adjustments`, { body });
  }

  /** @type {Public["setLimits"]} */
  async setLimits(id, body) {
    return this.request("PUT", `${playerPath(id)}/limits`, { body });
  }

  /** @type {Public["erase"]} */
  async erase(id) {
    await this.request("DELETE", playerPath(id));
  }

  walletEntries(query = {}) {
    return this.request("GET", "/v1/wallets/entries", { query });
  }

  audits(query = {}) {
    return this.request("GET", "/v1/audits", { query });
  }
}
