// What this browser keeps about one table: its tokens, and its own evidence for Verify.

const PREFIX = "vingtun:";
const TOKENS = /** @type {const} */ (["seat", "invite", "watch"]);
const MOST_RECEIPTS = 50;

/** @typedef {Partial<Record<(typeof TOKENS)[number], string>>} Tokens */

/**
 * @typedef {object} Kept
 * @property {Tokens} tokens What a link with no token of its own comes back to.
 * @property {string} title
 * @property {string[]} receipts The latest `SEQ:HASH` that this browser was shown.
 * @property {string[]} disputed Receipts that the server has since said it does not have.
 * @property {Record<string, OwnCut>} cuts By shuffle.
 * @property {Record<string, string>} names Display names, by player id.
 */

export class Session {
  /** @type {Tokens} This tab's own, so that another tab can be another player. */
  tokens = {};

  /** @param {string} tableId */
  constructor(tableId) {
    this.tableId = tableId;
    this.key = PREFIX + tableId;
  }

  /** The table in the address. Its tokens are moved to storage, and out of the address bar. */
  static fromAddress() {
    const fragment = new URLSearchParams(location.hash.slice(1));
    const tableId = fragment.get("table");
    if (!tableId) return null;
    const session = new Session(tableId);
    /** @type {Tokens} */
    const given = Object.fromEntries(TOKENS.map((kind) => [kind, fragment.get(kind) || undefined]));
    const own = JSON.parse(sessionStorage.getItem(session.key) ?? "{}");
    // A guest who follows the invite again comes back to their seat. A watch link shows no seat.
    if (given.invite) given.seat ??= own.seat ?? session.kept.tokens.seat;
    session.hold([given, own].find(best) ?? session.kept.tokens);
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
    return { ...blank, ...JSON.parse(localStorage.getItem(this.key) ?? "{}") };
  }

  /** @param {(kept: Kept) => void} alter */
  change(alter) {
    const { kept } = this;
    alter(kept);
    localStorage.setItem(this.key, JSON.stringify(kept));
  }

  get token() {
    return best(this.tokens);
  }

  /** @param {Tokens} tokens */
  hold(tokens) {
    this.tokens = tokens;
    sessionStorage.setItem(this.key, JSON.stringify(tokens));
  }

  /** Only once the server has accepted them, or a mistyped link would cost a guest their seat. */
  keepTokens() {
    this.change(({ tokens }) => {
      for (const kind of TOKENS) tokens[kind] = this.tokens[kind] ?? tokens[kind];
    });
  }

  /** @param {string} token One that the server does not accept. */
  drop(token) {
    /** @param {Tokens} tokens */
    const without = (tokens) =>
      Object.fromEntries(Object.entries(tokens).filter(([, it]) => it !== token));
    this.hold(without(this.tokens));
    this.change((kept) => Object.assign(kept, { tokens: without(kept.tokens) }));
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
      const token = this.tokens[kind];
      if (token) fragment.set(kind, token);
    }
    return new URL(`#${fragment}`, location.href).href;
  }
}

/** @param {Tokens} tokens */
function best({ seat, invite, watch }) {
  return seat ?? invite ?? watch;
}
