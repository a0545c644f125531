// The open tables, and which of them are stuck.

import { spelled } from "../../../js/words/plain.js";
import { pill } from "../parts/layout.js";
import { lengthOf, MINUTE } from "../parts/times.js";
import { read, tablePath } from "../session.js";

export const MOST_OPEN = 2000;
const OVERDUE_MILLIS = 10_000;
const LONG_MILLIS = 5 * MINUTE;

/** @typedef {Schemas["TableSummary"]} Listed */
/** @typedef {{ words: string, tone: import("../parts/layout.js").Tone, why?: string, stuck?: boolean }} State */

/**
 * @param {AbortSignal} signal
 * @param {{ room?: string, since?: string, until?: string }} which
 * @returns {Promise<{ tables: Listed[], now: number, whole: boolean, upToDate: boolean }>}
 */
export async function openTables(signal, which = {}) {
  const query = { ...which, status: "waiting,playing,paused,closing", limit: 200 };
  /** @type {Schemas["Lobby"]} */
  let page = await read("/v1/tables", signal, query);
  let { tables, up_to_date: upToDate } = page;
  // This device's clock may be wrong, and only a table's view has the service's.
  const now = Date.parse(tables[0] && (await read(tablePath(tables[0].id), signal)).now);
  while (page.next_cursor && tables.length < MOST_OPEN) {
    page = await read("/v1/tables", signal, { ...query, cursor: page.next_cursor });
    tables = [...tables, ...page.tables];
    upToDate &&= page.up_to_date;
  }
  return { tables, now, whole: !page.next_cursor, upToDate };
}

/**
 * A table is stuck if the service is late to move it, or if play waits on someone whom no clock
 * will soon hurry. One that waits for players, or is paused, is doing as it should.
 * @param {Pick<Listed, "status" | "next_deadline" | "last_event_at">} table
 * @param {number} now
 * @returns {State}
 */
export function stateOf({ status, next_deadline, last_event_at }, now) {
  if (status === "closed") return { words: "Closed", tone: "plain" };
  const late = now - Date.parse(next_deadline ?? "");
  if (late > OVERDUE_MILLIS) {
    const why = `Its clock is ${lengthOf(late)} late. Is the timekeeper running?`;
    return { words: "Stuck", tone: "bad", stuck: true, why };
  }
  const still = now - Date.parse(last_event_at);
  if (["playing", "closing"].includes(status) && still > LONG_MILLIS && !(late > -LONG_MILLIS)) {
    const why = `A player has not moved for ${lengthOf(still)}, and no clock will soon move for them.`;
    return { words: "Held up", tone: "warn", stuck: true, why };
  }
  if (status === "waiting") return { words: "Waiting for players", tone: "plain" };
  return { words: spelled(status), tone: status === "playing" ? "good" : "warn" };
}

/** @param {State} state */
export const statePill = ({ words, tone }) => pill(words, tone);

/** @param {{ id: string, name: string | null, room: string | null }} table */
export const tableName = ({ id, name, room }) => name || `${room ?? "Table"} ${id.slice(4, 10)}`;
