// Finding a player, by name or id and by when they played.

import { el } from "../../../js/dom.js";
import { chips, count } from "../../../js/words/plain.js";
import { remember } from "../address.js";
import { pagedGrid, pageOf } from "../parts/grid.js";
import { empty, field, gain, heading, pill, row, span } from "../parts/layout.js";
import { Loaded } from "../parts/loading.js";
import { HOUR, localTime } from "../parts/times.js";
import { playerPath, read } from "../session.js";
import { limitPills, playerLink } from "./naming.js";
import { onceTyped, WhenField } from "./when-field.js";

/** @typedef {Schemas["ListedPlayer"]} Listed */
/** @typedef {Listed & { around?: Schemas["StatementTotals"] }} Found */

const CANDIDATES = 100;
// Past these, `last_played_at` is trusted to rule a player out, though it misses a voided round.
const ALWAYS_ASKED = 10;

/**
 * @param {import("../address.js").Query} [query] For each player's screen.
 * @returns {import("../parts/grid.js").Column<Listed>[]}
 */
export const playerColumns = (query) => [
  ["Player", (it) => playerLink(it, query)],
  ["Last played", (it) => (it.last_played_at ? localTime(it.last_played_at) : "Never")],
  ["Chips", (it) => chips(it.chips), "figure"],
];

/** @type {import("../address.js").Screen} */
export function searchScreen(visit) {
  const name = el("input", { type: "search", maxlength: 100, autocomplete: "off" });
  name.value = visit.query.get("q") ?? "";
  name.dataset.first = "";
  // A key that is pasted here by mistake must reach no address.
  const sought = () => (name.value.includes("vk_") ? "vk_" : name.value.trim());
  const search = () => {
    remember({ q: sought(), ...when.query });
    results.reload();
  };
  const when = new WhenField(visit, search);
  onceTyped(name, visit.signal, search);

  const results = new Loaded(visit.signal, async (signal) => {
    const [q, at] = [sought(), when.at];
    /** @type {import("../parts/grid.js").Page<Found>} */
    const page = await pageOf(
      (cursor, later) =>
        q && at ? playingAround(at, q, cursor, later) : read("/v1/players", later, { q, cursor }),
      "players",
      signal,
    );
    if (!page.records.length)
      return [empty(q ? `Nobody has the name or id “${q}”.` : "This app has no players yet.")];
    /** @type {import("../parts/grid.js").Column<Found>[]} */
    const columns = playerColumns(when.query);
    if (q && at) columns.splice(1, 0, ["Within an hour of then", playWords]);
    columns.push([
      "Limits",
      ({ limits }) => limitPills(limits).length > 0 && row(...limitPills(limits)),
      "wide",
    ]);
    return [pagedGrid("Players", columns, page, signal)];
  });

  const filters = el("search", { class: "filters" }, field("Name or id", name), when.element);
  return [heading("Players"), filters, el("div", { class: "sheet" }, results.element)];
}

/**
 * A page of the players who match, with those who played around a time put first.
 * @param {Date} at
 * @param {string} q
 * @param {string | undefined} cursor
 * @param {AbortSignal} signal
 */
async function playingAround(at, q, cursor, signal) {
  const [since, until] = [-HOUR, HOUR].map((by) => new Date(at.getTime() + by).toISOString());
  /** @type {Schemas["PlayerPage"]} */
  const page = await read("/v1/players", signal, { q, cursor, limit: CANDIDATES });
  /** @type {Found[]} */
  const players = await Promise.all(
    page.players.map(async (player, place) => {
      if (place >= ALWAYS_ASKED && (player.last_played_at ?? "") < since) return player;
      const path = `${playerPath(player.player_id)}/statement`;
      return { ...player, around: (await read(path, signal, { since, until, limit: 1 })).totals };
    }),
  );
  players.sort((a, b) => Number(!a.around?.rounds) - Number(!b.around?.rounds));
  return { ...page, players };
}

/** @param {Found} player */
function playWords({ around }) {
  if (!around?.rounds) return el("span", { class: "help" }, "No rounds");
  return span(pill(count(around.rounds, "round"), "warn"), " ", gain(around.net));
}
