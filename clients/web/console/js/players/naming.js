// A player, wherever one is named.

import { el } from "../../../js/dom.js";
import { nameInText } from "../../../js/words/names.js";
import { chips } from "../../../js/words/plain.js";
import { address } from "../address.js";
import { code, link, pill, quoted, twoLines } from "../parts/layout.js";
import { failureOf, read } from "../session.js";

/** @typedef {{ player_id: string, name: string | null }} Named */

/** @param {Named} player For a sentence. */
export const called = (player) => (player.name ? nameInText(player, []) : player.player_id);

/**
 * The id is always shown, since names need not differ.
 * @param {Named} player
 * @param {import("../address.js").Query} [query]
 */
export function playerLink({ player_id, name }, query) {
  const href = address(["players", player_id], query);
  return twoLines(link(href, quoted(name) || player_id), name && code(player_id));
}

/**
 * Unlike a player's own route, the list knows whether there is such a player.
 * @param {string} id
 * @param {AbortSignal} signal
 */
export async function findListed(id, signal) {
  /** @type {Schemas["PlayerPage"]} */
  const { players } = await read("/v1/players", signal, { q: id, limit: 5 });
  return players.find(({ player_id }) => player_id === id);
}

/**
 * Links for records that have only ids. Each gains its name when that comes, and works without.
 * @param {AbortSignal} signal
 */
export function namingLinks(signal) {
  /** @type {Map<string, Promise<Named | undefined>>} */
  const known = new Map();
  /** @type {Promise<unknown>} One at a time, so that they hold up no other request. */
  let last = Promise.resolve();
  /** @param {string} id */
  const lookUp = async (id) => {
    try {
      return await findListed(id, signal);
    } catch (error) {
      if (!signal.aborted) failureOf(error);
    }
  };
  /** @param {string} id */
  return (id) => {
    const shown = el("div", {}, playerLink({ player_id: id, name: null }));
    const found = known.get(id) ?? last.then(() => lookUp(id));
    if (!known.has(id)) last = found;
    known.set(id, found);
    found.then((player) => player?.name && shown.replaceChildren(playerLink(player)));
    return shown;
  };
}

/** @param {Schemas["Limits"]} limits */
export const isBlocked = ({ blocked_until }) => Date.parse(blocked_until ?? "") > Date.now();

/** @param {Schemas["Limits"]} limits */
export function limitPills(limits) {
  const loss = limits.daily_loss_limit;
  return [
    isBlocked(limits) && pill("Blocked", "bad"),
    loss !== null && pill(`Loss limit ${chips(loss)}`, "warn"),
  ].filter(Boolean);
}
