// What this browser keeps about one table: its tokens, and who has played with them.

import { load, namesAfter, newest, save } from "./storage.js";

const PREFIX = "vingtun:";
export const TOKENS = /** @type {const} */ (["seat", "invite", "watch"]);
const MOST = { tables: 100, players: 10 };

/** @typedef {Partial<Record<(typeof TOKENS)[number], string>>} Tokens */

/**
 * @typedef {object} Seating A request for a seat, kept until its answer has come.
 * @property {string} token
 * @property {string} name
 * @property {string} [replaces] The token of the seat that this tab had left.
 * @property {string} key Its idempotency key.
 * @property {number} sentAt
 */

/**
 * @typedef {object} Kept
 * @property {Tokens} tokens What a link with no token of its own comes back to.
 * @property {string} title
 * @property {number} seenAt
 * @property {Record<string, string>} players Player ids, by seat token.
 * @property {Record<string, number>} seatedAt The last seq at which each seat token had its seat.
 * @property {Seating} [seating]
 * @property {string} [home] The public key of the home page that led here.
 * @property {string} [room]
 * @property {Friends} [friends] Only if the player came here to be with friends.
 * @property {boolean} [waiting] Whether their seat was last seen before play, when it can be moved.
 */

/** @typedef {{ host: boolean, bots: number }} Friends */

export class Session {
  /** @type {Tokens} This tab's own, so that another tab can be another player. */
  tokens = {};

  /** @param {string} tableId */
  constructor(tableId) {
    this.tableId = tableId;
    this.key = PREFIX + tableId;
  }

  /**
   * The session that a link opens. Its tokens are moved to storage, and out of the address bar.
   * @param {string} tableId
   * @param {Tokens} given
   */
  static open(tableId, given) {
    const session = new Session(tableId);
    /** @type {Tokens} */
    const own = JSON.parse(sessionStorage.getItem(session.key) ?? "{}");
    // A tab keeps its seat, whose clock may be running, and an invite leads back to a guest's.
    // In a new tab, a watch link shows no seat's cards.
    const seat = given.seat ?? own.seat ?? (given.invite && session.kept.tokens.seat);
    const tokens = best(given) ? { ...(!given.seat && own), ...given, seat } : own;
    session.hold(best(tokens) ? tokens : session.kept.tokens);
    if (session.token) history.replaceState(null, "", session.address());
    return session;
  }

  static all() {
    return namesAfter(PREFIX).map((tableId) => new Session(tableId));
  }

  /** @returns {Kept} */
  get kept() {
    return { tokens: {}, title: "", seenAt: 0, players: {}, seatedAt: {}, ...load(this.key) };
  }

  /** @param {(kept: Kept) => void} alter */
  change(alter) {
    const { kept } = this;
    alter(kept);
    if (!load(this.key)) forgetOldTables();
    const [players, seatedAt] = [kept.players, kept.seatedAt].map((it) =>
      newest(/** @type {Record<string, unknown>} */ (it), MOST.players),
    );
    // An earlier page kept other players' names here, where an erasure could not reach them.
    save(this.key, { ...kept, players, seatedAt, names: undefined, seenAt: Date.now() });
  }

  /** Who this tab plays as. It is remembered, since a view no longer says once they have left. */
  get player() {
    return this.tokens.seat && this.kept.players[this.tokens.seat];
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

  /**
   * @param {string} token A seat's, which the server has just given.
   * @param {string} player
   */
  sit(token, player) {
    this.hold({ ...this.tokens, seat: token });
    this.keepTokens();
    this.change((kept) => {
      kept.players[token] = player;
    });
  }

  /**
   * @param {string} token One that the server does not accept.
   * @param {{ forGood: boolean }} how Otherwise only this tab lets go of it.
   */
  drop(token, { forGood }) {
    /** @param {Tokens} tokens */
    const without = (tokens) =>
      Object.fromEntries(Object.entries(tokens).filter(([, it]) => it !== token));
    this.hold(without(this.tokens));
    if (forGood && load(this.key))
      this.change((kept) => Object.assign(kept, { tokens: without(kept.tokens) }));
  }

  /**
   * @param {View} view
   * @param {string} title
   */
  remember(view, title) {
    const own = view.seats.find(({ seat }) => seat === view.you?.seat);
    this.change((kept) => {
      kept.title = title;
      kept.room = view.room ?? undefined;
      if (this.tokens.seat) kept.waiting = Boolean(own) && view.status === "waiting";
      if (!own || !this.tokens.seat) return;
      kept.players[this.tokens.seat] ??= own.player_id;
      kept.seatedAt[this.tokens.seat] = view.seq;
    });
  }

  /**
   * It holds no token. People send it to friends, so at a room's table it is also an invitation.
   * @param {{ share?: boolean }} how Whether its page is to offer the link for friends at once.
   */
  address({ share = false } = {}) {
    const { home: key, room } = this.kept;
    const invitation = key && room && { key, room };
    return linkTo({ table: this.tableId, ...invitation, ...(share && { share: "" }) });
  }

  /** @param {Tokens} tokens A fragment is never sent to a server, or logged. */
  link(tokens) {
    const given = Object.entries(tokens).filter(([, token]) => token);
    return linkTo({ table: this.tableId, ...Object.fromEntries(given) });
  }
}

/** @param {Record<string, string>} fragment */
export function linkTo(fragment) {
  return new URL(`#${new URLSearchParams(fragment)}`, location.href).href;
}

/** @param {string} link One of this page's. It is opened afresh even if it is the present address. */
export function goTo(link) {
  if (link === location.href) location.reload();
  else location.assign(link);
}

function forgetOldTables() {
  const tables = Session.all().map(({ key, kept }) => ({ key, seenAt: kept.seenAt }));
  tables.sort((a, b) => b.seenAt - a.seenAt);
  for (const { key } of tables.slice(MOST.tables - 1)) localStorage.removeItem(key);
}

/** @param {Tokens} tokens */
function best({ seat, invite, watch }) {
  return seat ?? invite ?? watch;
}
