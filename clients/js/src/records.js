// What this device keeps about one service, and the limits on it.

import { newKeyPair } from "./proof/ed25519.js";
import { KEY } from "./proof/receipts.js";

const MOST = {
  keys: 20,
  tables: 100,
  contested: 20,
  receipts: 100,
  answeredTables: 20,
  answers: 4,
};

/**
 * @typedef {object} ServiceRecord
 * @property {string[]} keys The house's that are pinned, the newest first.
 * @property {string[]} tables Those that have a record, the last opened first.
 * @property {string[]} contested Those whose record shows a fork or cheating, the earliest first.
 */

/**
 * @typedef {object} TableRecord
 * @property {string[]} receipts Those that no later one is known to cover.
 * @property {string[]} disputed Receipts that the house has since contradicted.
 * @property {[string, string][]} peeks
 * @property {{ hash: string, memory: import("./proof/table.js").Memory }} [last] The last view's.
 * @property {import("../types.js").Evidence | null} cheating
 */

/**
 * @typedef {object} Answer Stored before it is sent, and never changed.
 * @property {string} prompt The hash of its `prompt_opened`.
 * @property {Action} action
 * @property {string} idempotencyKey
 * @property {string} [share] Behind a stake's pledge.
 * @property {string} [commitment] Of the pack that it cuts.
 */

/**
 * @typedef {object} PlayerRecord The key is stored with the answers, so both are lost together.
 * @property {import("./proof/ed25519.js").KeyPair | null} pair
 * @property {string[]} keys The house's, as they were when this guest was made.
 * @property {Record<string, Answered>} tables
 */

/** @typedef {{ seq: number, answers: Answer[] }} Answered `seq` is the last prompt's. */

export class Records {
  /**
   * @param {import("../types.js").Store} store
   * @param {import("./http.js").Http} http
   */
  constructor(store, http) {
    this.store = store;
    this.http = http;
  }

  /**
   * Read a record, and change it in the same step if `alter` does.
   * @template T
   * @param {string} name
   * @param {T} blank
   * @param {(record: T) => unknown} [alter]
   * @returns {Promise<T>}
   */
  async edit(name, blank, alter) {
    const stored = await this.store.update(`${this.http.url} ${name}`, (old) => {
      if (!alter) return old;
      const record = structuredClone({ ...blank, .../** @type {T} */ (old) });
      alter(record);
      return JSON.stringify(record) === JSON.stringify(old) ? old : record;
    });
    return { ...blank, .../** @type {T} */ (stored) };
  }

  /** @param {(record: ServiceRecord) => unknown} [alter] */
  service(alter) {
    /** @type {ServiceRecord} */
    const blank = { keys: [], tables: [], contested: [] };
    return this.edit("service", blank, alter);
  }

  /**
   * @param {string} id
   * @param {(record: PlayerRecord) => unknown} [alter]
   */
  player(id, alter) {
    /** @type {PlayerRecord} */
    const blank = { pair: null, keys: [], tables: {} };
    return this.edit(`player ${id}`, blank, alter);
  }

  /**
   * @param {string} id
   * @param {(record: TableRecord) => unknown} [alter]
   */
  async table(id, alter) {
    /** @type {TableRecord} */
    const blank = { receipts: [], disputed: [], peeks: [], cheating: null };
    if (!alter) return this.edit(`table ${id}`, blank);
    let listAgain = false;
    const record = await this.edit(`table ${id}`, blank, (it) => {
      const [isNew, was] = [!it.receipts.length, isContested(it)];
      alter(it);
      // The first stay, so that the house cannot push out the proof against it.
      it.receipts = [...new Set(it.receipts)];
      it.receipts.splice(MOST.receipts / 2, it.receipts.length - MOST.receipts);
      it.disputed = [...new Set(it.disputed)].slice(0, MOST.receipts);
      listAgain = isNew || was !== isContested(it);
    });
    if (listAgain) await this.noteTable(id, isContested(record));
    return record;
  }

  /**
   * Put a table first, and delete the records of those that are then too far back.
   * @param {string} id
   */
  async noteTable(id, contested = false) {
    /** @type {string[]} */
    let dropped = [];
    await this.service((it) => {
      if (contested) it.contested = [...new Set([...it.contested, id])].slice(0, MOST.contested);
      it.tables = [...new Set([id, ...it.tables])];
      dropped = it.tables.splice(MOST.tables).filter((each) => !it.contested.includes(each));
    });
    for (const each of dropped)
      await this.store.update(`${this.http.url} table ${each}`, () => undefined);
  }

  /** @param {string[]} keys */
  pin(keys) {
    return this.service((it) => {
      it.keys = [...new Set([...keys, ...it.keys])].slice(0, MOST.keys);
    });
  }

  /**
   * The house's keys that a player trusts. Those that are first seen are pinned.
   * @param {string | null | undefined} playerId
   */
  async pinnedKeys(playerId) {
    let { keys } = await this.service();
    if (!keys.length) {
      const listed = await this.listedKeys();
      // Another tab may have been first.
      ({ keys } = await this.service((it) => it.keys.length || it.keys.push(...listed)));
    }
    return [...new Set([...(playerId ? (await this.player(playerId)).keys : []), ...keys])];
  }

  async listedKeys() {
    /** @type {Schemas["SigningKeyList"]} */
    const { keys } = await this.http.request("GET", "/v1/signing-keys");
    return keys.filter((key) => KEY.test(key)).slice(0, MOST.keys);
  }

  /** @param {string} playerId This device's key for them, which is made if there is none. */
  async pairOf(playerId) {
    const { pair } = await this.player(playerId);
    if (pair) return pair;
    const made = await newKeyPair();
    const kept = await this.player(playerId, (it) => Object.assign(it, { pair: it.pair ?? made }));
    return kept.pair ?? made;
  }
}

/**
 * @param {PlayerRecord} record
 * @param {string} tableId
 * @param {number} seq Of the prompt.
 * @param {Answer} answer
 */
export function addAnswer(record, tableId, seq, answer) {
  const { [tableId]: earlier, ...others } = record.tables;
  const answers = [...(earlier?.answers ?? []), answer].slice(-MOST.answers);
  const latest = Object.entries(others).slice(1 - MOST.answeredTables);
  record.tables = { ...Object.fromEntries(latest), [tableId]: { seq, answers } };
}

/** @param {TableRecord} record */
function isContested({ disputed, cheating }) {
  return disputed.length > 0 || cheating !== null;
}
