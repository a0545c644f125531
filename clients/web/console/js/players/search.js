// Finding a player, by name or id and by when they played.

import { el } from "../../../js/dom.js";
import { chips, count } from "../../../js/words/plain.js";
import { remember } from "../address.js";
import { pagedGrid, pageOf } from "../parts/grid.js";
import { empty, field, gain, heading, row, span } from "../parts/layout.js";
import { Loaded, persist } from "../parts/loading.js";
import { HOUR, localTime } from "../parts/times.js";
import { playerPath, read } from "../session.js";
import { limitPills, playerLink } from "./naming.js";
import { onceTyped, WhenField } from "./when-field.js";

/** @typedef {Schemas["ListedPlayer"]} Listed */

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
    /** @type {import("../parts/grid.js").Page<Listed>} */
    const page = await pageOf(
      (cursor, later) => read("/v1/players", later, { q, cursor }),
      "players",
      signal,
    );
    if (!page.records.length)
      return [empty(q ? `Nobody has the name or id “${q}”.` : "This app has no players yet.")];
    const columns = playerColumns(when.query);
    if (q && at)
      columns.splice(1, 0, ["Within an hour of then", (it) => playAround(it, at, signal)]);
    columns.push([
      "Limits",
      (it) => limitPills(it.limits).length > 0 && row(...limitPills(it.limits)),
    ]);
    return [pagedGrid("Players", columns, page, signal)];
  });

  const filters = el("search", { class: "filters" }, field("Name or id", name), when.element);
  return [heading("Players"), filters, el("div", { class: "sheet" }, results.element)];
}

/**
 * Of two with one name, this shows which was playing.
 * @param {Listed} player
 * @param {Date} at
 * @param {AbortSignal} signal
 */
function playAround({ player_id }, at, signal) {
  const shown = el("span", { class: "help" }, "…");
  const [since, until] = [-HOUR, HOUR].map((by) => new Date(at.getTime() + by).toISOString());
  const draw = async () => {
    const path = `${playerPath(player_id)}/statement`;
    const { totals } = await read(path, signal, { since, until, limit: 1 });
    if (!totals.rounds) return shown.replaceChildren("No rounds");
    shown.closest("tr")?.classList.add("chosen"); shown.replaceWith(span(el("b", {}, count(totals.rounds, "round")), ", ", gain(totals.net)));
  };
  persist(signal, draw, ({ detail }) => shown.replaceChildren(detail));
  return shown;
}
