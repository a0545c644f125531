// Finding out how a player's time at a table ended. They may have been away when it did.

import { PAGE } from "../api.js";
import { Guest, onBreakUntil } from "../home/guest.js";
import { ONCE } from "../service.js";

// A leaving is announced at most a round before the seat goes.
const LOOK_BACK = 300;
const MOST_EVENTS = 5000;

/**
 * @typedef {object} Departure
 * @property {Schemas["SeatLeftData"]} [left]
 * @property {string} [reason] None if the table closed under them.
 * @property {boolean} [invitedSince] Whether an invite has been opened since their removal was logged
 *   or, for one that the log does not show, since they said that they would leave.
 * @property {number} [net] Over all their sittings at the table.
 * @property {string} [onBreakUntil]
 * @property {boolean} [roomClosed]
 */

/**
 * @param {import("../api.js").Api} api
 * @param {View} view One in which the session's seat token has no seat.
 * @param {{ removed?: boolean }} known A player can be removed after leaving, with no event.
 * @returns {Promise<Departure>}
 */
export async function findDeparture(api, view, { removed = false } = {}) {
  const { player, kept, tokens } = api.session;
  if (!player) return {};
  const seatedAt = kept.seatedAt[tokens.seat ?? ""] ?? 0;
  /** @type {Map<number, Departure>} By seat, those that are announced and not yet over. */
  const leaving = new Map();
  /** @type {Departure} */
  const found = removed ? { reason: "removed" } : {};
  for await (const { type, data, seq } of eventsFrom(api, seatedAt - LOOK_BACK, view.seq)) {
    if (type === "leave_announced" && leaving.get(data.seat)?.reason !== "removed")
      leaving.set(data.seat, { reason: data.reason });
    if (type === "invite_opened") {
      if (found.left) return { ...found, invitedSince: true };
      for (const each of leaving.values()) each.invitedSince = true;
    }
    if (type !== "seat_left" || found.left) continue;
    if (data.player_id === player && seq > seatedAt)
      Object.assign(found, leaving.get(data.seat), { left: data, ...found });
    if (found.left && (found.reason !== "removed" || found.invitedSince)) break;
    leaving.delete(data.seat);
  }
  return found;
}

/**
 * @param {import("../api.js").Api} api
 * @param {number} from
 * @param {number} head
 */
async function* eventsFrom(api, from, head) {
  const last = Math.min(head, from + MOST_EVENTS);
  for (let first = Math.max(from, 1); first <= last; first += PAGE)
    yield* await api.events(first, Math.min(first + PAGE - 1, last));
}

/** @param {import("../api.js").Api} api */
export async function findResult(api) {
  const { results } = await api.ledger();
  return results.find(({ player_id }) => player_id === api.session.player)?.net;
}

/**
 * Why the player cannot play again, if they cannot. The table's log does not say.
 * @param {import("../session.js").Session} session
 * @param {View} view
 * @returns {Promise<Departure>}
 */
export async function findBars(session, { room }) {
  const player = room && (await Guest.at(session));
  if (!player) return {};
  const [limits, rooms] = await Promise.all([
    player.request("GET", "/v1/players/me/limits", { query: { limit: 1 }, ...ONCE }),
    player.rooms(),
  ]);
  const roomClosed = rooms.some(({ name, open }) => name === room && !open);
  return { onBreakUntil: onBreakUntil(limits), roomClosed };
}
