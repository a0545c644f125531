// Reading the link that opened the page. Chat programs cut links short and add to their ends, so a
// part that has not the right form is never sent anywhere.

import { TOKENS } from "./session.js";

const FORMS = {
  table: /^tbl_[0-9a-f]{20}$/,
  token: /^vt_[\w-]+\.[\w-]+$/,
  key: /^vpk_\w+$/,
  wallet: /^vpt_(?:[0-9a-f]{2})+_(?:[0-9a-f]{2})+_[0-9a-f]{48}$/,
  room: /^\w[\w.:-]*$/,
};

/** @typedef {{ room: string, tableId: string }} Invitation To a friend's table in a room. */

/**
 * @typedef {{ to: "home", key: string, invitation?: Invitation, cutShort?: boolean }} HomeLink
 *
 * @typedef {object} TableLink
 * @property {"table"} to
 * @property {string} tableId
 * @property {import("./session.js").Tokens} tokens
 * @property {boolean} share
 * @property {HomeLink} [otherwise] For someone who has no token for the table.
 *
 * @typedef {{ to: "nowhere" | "damaged" | "secret_key" } | { to: "proof" } | HomeLink | TableLink
 *   | { to: "wallet", key: string, token: string }} Link
 */

/** Take a player's token out of the address, even from a link that is otherwise damaged. */
export function hideWalletToken() {
  if (!/(=|%3D)vpt_/i.test(location.hash)) return;
  const key = new URLSearchParams(location.hash.slice(1)).get("key") ?? "";
  history.replaceState(null, "", FORMS.key.test(key) ? `#key=${key}` : location.pathname);
}

/**
 * @param {string} hash
 * @returns {Link}
 */
export function readLink(hash) {
  const parts = new URLSearchParams(hash.slice(1));
  if (!hash.slice(1)) return { to: "nowhere" };
  // Its own page says whether it was cut short.
  if (/^#proof($|=|%3D)/i.test(hash)) return { to: "proof" };
  if ([...parts.values()].some((it) => it.startsWith("vk_"))) return { to: "secret_key" };
  const read = parts.has("wallet") ? toWallet : parts.has("table") ? toTable : toHome;
  return read(parts) ?? { to: "damaged" };
}

/**
 * @param {URLSearchParams} parts
 * @returns {Link | undefined}
 */
function toWallet(parts) {
  const [key, token] = [parts.get("key") ?? "", parts.get("wallet") ?? ""];
  if (FORMS.key.test(key) && FORMS.wallet.test(token)) return { to: "wallet", key, token };
}

/**
 * @param {URLSearchParams} parts
 * @returns {Link | undefined}
 */
function toTable(parts) {
  const tableId = parts.get("table") ?? "";
  const given = TOKENS.map((kind) => [kind, parts.get(kind) ?? ""]).filter(([, token]) => token);
  const whole = given.filter(([, token]) => FORMS.token.test(token));
  if (!FORMS.table.test(tableId) || (given.length && !whole.length)) return;
  const [tokens, share] = [Object.fromEntries(whole), parts.has("share")];
  return { to: "table", tableId, tokens, share, otherwise: toHome(parts) };
}

/**
 * @param {URLSearchParams} parts
 * @returns {HomeLink | undefined}
 */
function toHome(parts) {
  const [key, room] = [parts.get("key") ?? "", parts.get("room") ?? ""];
  const tableId = parts.get("join") ?? parts.get("table") ?? "";
  if (!FORMS.key.test(key)) return;
  if (!parts.has("room") && !tableId) return { to: "home", key };
  const whole = FORMS.room.test(room) && FORMS.table.test(tableId);
  return whole
    ? { to: "home", key, invitation: { room, tableId } }
    : { to: "home", key, cutShort: true };
}
