// One service, as this device knows it.

import { isOurs } from "./errors.js";
import { Guests, identify } from "./guests.js";
import { Http } from "./http.js";
import { Operator } from "./operator.js";
import { Player } from "./player.js";
import { whyNoSignatures } from "./proof/ed25519.js";
import { verifyLog } from "./proof/log.js";
import { receiptsLine } from "./proof/reading.js";
import { KEY, RECEIPT } from "./proof/receipts.js";
import { Records } from "./records.js";
import { Seat } from "./seat.js";
import { browserStore } from "./stores.js";
import { tablePath } from "./witness.js";

/** @typedef {import("../types.js").Vingtun} Public */

/** @implements {Public} */
export class Vingtun {
  #http;
  #records;
  #guests;

  /**
   * @param {string | URL} url
   * @param {import("../types.js").Settings} settings
   */
  constructor(url, { store = browserStore(), guestPerName = false, onTrouble } = {}) {
    if (!/^https?:\/\//i.test(String(url)))
      throw new TypeError("Give the service's whole address, such as http://127.0.0.1:8000.");
    const { origin, pathname } = new URL(url);
    this.#http = new Http(origin + pathname.replace(/\/+$/, ""), onTrouble);
    this.#records = new Records(store, this.#http);
    this.#guests = new Guests(this.#records, guestPerName);
  }

  /** @type {Public["guest"]} */
  async guest(publicKey, options = {}) {
    const known = await this.findGuest(publicKey, options).catch((error) => {
      if (!isOurs(error) || error.status !== 401) throw error;
    });
    return known ?? this.#player(await this.#guests.make(publicKey, options.name ?? null));
  }

  /** @type {Public["findGuest"]} */
  async findGuest(publicKey, { name } = {}) {
    const found = await this.#guests.find(publicKey, name ?? null);
    return found && this.#player(found);
  }

  /** @type {Public["adoptGuest"]} */
  adoptGuest(publicKey, token, { name } = {}) {
    return this.#guests.adopt(publicKey, token, name ?? null);
  }

  /** @type {Public["chooseGuest"]} */
  async chooseGuest(publicKey, token, { name } = {}) {
    return this.#player(await this.#guests.choose(publicKey, token, name ?? null));
  }

  /** @type {Public["guestTokens"]} */
  guestTokens(publicKey) {
    return this.#guests.tokens(publicKey);
  }

  /** @type {Public["player"]} */
  async player(token) {
    return this.#player(await identify(this.#http, token));
  }

  /** @type {Public["operator"]} */
  operator(key) {
    return new Operator(this.#http, key);
  }

  /** @type {Public["seat"]} */
  seat(tableId, token, { playerId } = {}) {
    return Seat.open(this, this.#records, { tableId, token, playerId: playerId ?? null });
  }

  /** @type {Public["request"]} */
  request(method, path, options) {
    return this.#http.request(method, path, options);
  }

  /** @type {Public["trust"]} */
  async trust(key) {
    if (!KEY.test(key)) throw new TypeError("A signing key is written as vingtun+ID+BASE64.");
    await this.#records.pin([key]);
  }

  /** @type {Public["log"]} */
  log(tableId, token) {
    return this.#http.download(`${tablePath(tableId)}/log`, { token, query: { signed: true } });
  }

  /** @type {Public["logWithReceipts"]} */
  async logWithReceipts(tableId, token) {
    // Before the download, so that the log reaches every receipt.
    const records = await this.records(tableId);
    return receiptsLine(records) + (await this.log(tableId, token));
  }

  /** @type {Public["proof"]} */
  async proof(tableId, round, token, options) {
    const path = `${tablePath(tableId)}/rounds/${encodeURIComponent(round)}/proof`;
    const { proof } = await this.#http.request("GET", path, { ...options, token });
    return { proof, link: `${this.#http.url}/#proof=${proof}` };
  }

  /** @type {Public["pinnedKeys"]} */
  async pinnedKeys() {
    return (await this.#records.service()).keys;
  }

  /** @type {Public["verify"]} */
  async verify(tableId, token, { playerId } = {}) {
    // Before the download, so that the log must be at least as new as every receipt.
    const { keys, receipts, player_key } = await this.records(tableId, { playerId });
    const given = { keys, receipts, tableId, playerId, deviceKey: player_key ?? undefined };
    return verifyLog(await this.log(tableId, token), { ...given, fresh: true });
  }

  /** @type {Public["records"]} */
  async records(tableId, { playerId } = {}) {
    const { disputed, receipts, cheating } = await this.#records.table(tableId);
    const pair = playerId && !(await whyNoSignatures()) && (await this.#records.pairOf(playerId));
    return {
      keys: await this.#records.pinnedKeys(playerId),
      receipts: [...new Set([...disputed, ...receipts])],
      player_key: pair ? pair.key : null,
      cheating,
    };
  }

  /** @type {Public["keepReceipts"]} */
  async keepReceipts(tableId, receipts) {
    if (!receipts.every((receipt) => RECEIPT.test(receipt)))
      throw new TypeError("A receipt is written as SEQ:HASH:SIGNATURE, or as SEQ:HASH.");
    if (receipts.length) await this.#records.table(tableId, (it) => it.receipts.push(...receipts));
  }

  /** @param {import("./guests.js").Identity} identity */
  #player(identity) {
    return new Player(this, this.#guests, identity);
  }
}
