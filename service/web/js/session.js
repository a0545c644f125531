// What this browser keeps about one table: its tokens, and its own evidence for Verify.

const PREFIX = "vingtun:";
const TOKENS = /** @type {const} */ (["seat", "invite", "watch"]);
const MOST_RECEIPTS = 50;

/**
 * @typedef {object} Kept
 * @property {Partial<Record<(typeof TOKENS)[number], string>>} tokens
 * @property {string} title
 * @property {string[]} receipts The latest `SEQ:HASH` that this browser was shown.
 * @property {string[]} disputed Receipts that the server has since said it does not have.
 * @property {Record<string, string>} cuts The entropy that this browser gave, by shuffle.
 * @property {Record<string, string>} names Display names, by player id.
 */

export class Session {
  /** @param {string} tableId */
  constructor(tableId) {
    this.tableId = tableId;
  }

  /** The table in the address. Its tokens are moved to storage, and out of the address bar. */
  static fromAddress() {
    const given = new URLSearchParams(location.hash.slice(1));
    const tableId = given.get("table");
    if (!tableId) return null;
    const session = new Session(tableId);
    session.change(({ tokens }) => {
      for (const kind of TOKENS) tokens[kind] = given.get(kind) ?? tokens[kind];
    });
    history.replaceState(null, "", session.link());
    return session;
  }

  static all() {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return keys.map((key) => new Session(key.slice(PREFIX.length)));
  }

  /** @returns {Kept} Read afresh each time, since another tab may share it. */
  get kept() {
    const blank = { tokens: {}, title: "", receipts: [], disputed: [], cuts: {}, names: {} };
    return { ...blank, ...JSON.parse(localStorage.getItem(PREFIX + this.tableId) ?? "{}") };
  }

  /** @param {(kept: Kept) => void} alter */
  change(alter) {
    const { kept } = this;
    alter(kept);
    localStorage.setItem(PREFIX + this.tableId, JSON.stringify(kept));
  }

  /** The best token that this browser has. */
  get token() {
    const { tokens } = this.kept;
    return tokens.seat ?? tokens.invite ?? tokens.watch;
  }

  /** @param {string} token One that the server no longer accepts. */
  drop(token) {
    this.change(({ tokens }) => {
      for (const kind of TOKENS) if (tokens[kind] === token) delete tokens[kind];
    });
  }

  /** @param {View} view */
  witness(view) {
    this.change((kept) => {
      const receipts = new Set([...kept.receipts, `${view.seq}:${view.hash}`]);
      kept.receipts = [...receipts].slice(-MOST_RECEIPTS);
      kept.title = view.name ?? view.id;
      for (const { player_id, name } of view.seats) {
        if (name) kept.names[player_id] = name;
        else delete kept.names[player_id];
      }
    });
  }

  /** @param {(typeof TOKENS)[number][]} kinds A fragment is never sent to a server, or logged. */
  link(...kinds) {
    const fragment = new URLSearchParams({ table: this.tableId });
    for (const kind of kinds) {
      const token = this.kept.tokens[kind];
      if (token) fragment.set(kind, token);
    }
    return new URL(`#${fragment}`, location.href).href;
  }
}
