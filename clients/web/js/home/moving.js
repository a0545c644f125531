// Keeping up with a seat that its room moves, while it waits alone, to a table that can play.

import { VingtunError } from "../library.js";
import { vingtun } from "../service.js";
import { Guest } from "./guest.js";

/** @typedef {import("../session.js").Session} Session */

/**
 * Open a table so that the library may move the seat. If it was moved while this page was not
 * looking, as during a reload, the page goes after it, and this never resolves.
 * @param {Session} session
 * @param {string} token
 */
export async function openSeat(session, token) {
  const player = token === session.tokens.seat && (await Guest.at(session));
  if (!player) return vingtun.seat(session.tableId, token, { playerId: session.player });
  const seat = await player.seat(session.tableId, token);
  const { you, room } = seat.view;
  if (you || !room || !session.kept.waiting) return seat;
  const path = `/v1/rooms/${encodeURIComponent(room)}/seats`;
  /** @type {Schemas["RoomSeat"] | undefined} */
  const found = await player.request("POST", path, { body: { move_only: true } }).catch((error) => {
    // Any refusal means that there is no seat to go to.
    if (!(error instanceof VingtunError) || error.transient) throw error;
  });
  if (!found || found.token === token) return seat;
  seat.close();
  return goAfter(session, found.table, found.token);
}

/**
 * Go to the page of the table that the seat is now at. It takes this one's place in the history.
 * @param {Session} session
 * @param {View} table
 * @param {string} token
 * @returns {Promise<never>}
 */
export function goAfter(session, table, token) {
  const seat = { table_id: table.id, token, player_id: session.player ?? "", table };
  const { home = "", friends } = session.kept;
  const next = new Guest(home).keepSeat(seat, friends);
  // A table with no title is not among the recent ones, and nothing was played at this.
  session.change((kept) => Object.assign(kept, { title: "" }));
  // A link that was sent to a friend leads to the old table, so the new one is offered.
  history.replaceState(null, "", next.address({ share: Boolean(friends) }));
  location.reload();
  return new Promise(() => {});
}
