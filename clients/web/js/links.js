// Reading the link that opened the page. Chat programs cut links short and add to their ends, so a
// part that has not the right form is never sent anywhere.

import { TOKENS } from "./session.js";

const FORMS = {
  table: /^tbl_[0-9a-f]{20}$/,
  token: /^vt_[\w-]+\.[\w-]+$/,
  key: /^vpk_\w+$/,
  room: /^\w[\w.:-]*$/,
};

/** @typedef {{ room: string, tableId: string }} Invitation To a friend's table in a room. */

/**
 * @typedef {{ to: "nowhere" | "damaged" | "secret_key" | "proof" }
 *   | { to: "home", key: string, invitation?: Invitation, cutShort?: boolean }
 *   | { to: "table", tableId: string, tokens: import("./session.js").Tokens, share: boolean }} Link
 */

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
  return (parts.has("table") ? toTable(parts) : toHome(parts)) ?? { to: "damaged" };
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
  return { to: "table", tableId, tokens: Object.fromEntries(whole), share: parts.has("share") };
}

/**
 * @param {URLSearchParams} parts
 * @returns {Link | undefined}
 */
function toHome(parts) {
  const [key, room, tableId] = ["key", "room", "join"].map((name) => parts.get(name) ?? "");
  if (!FORMS.key.test(key)) return;
  if (!parts.has("room")) return { to: "home", key };
  const whole = FORMS.room.test(room) && FORMS.table.test(tableId);
  return whole
    ? { to: "home", key, invitation: { room, tableId } }
    : { to: "home", key, cutShort: true };
}
