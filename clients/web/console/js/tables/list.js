// The list of tables: open, stuck or closed.

import { el } from "../../../js/dom.js";
import { nameInText } from "../../../js/words/names.js";
import { chips, count } from "../../../js/words/plain.js";
import { gameName } from "../../../js/words/rules.js";
import { address, remember } from "../address.js";
import { pagedGrid, pageOf, slices } from "../parts/grid.js";
import {
  banner,
  choices,
  empty,
  heading,
  help,
  link,
  oneOf,
  quoted,
  twoLines,
} from "../parts/layout.js";
import { Loaded } from "../parts/loading.js";
import { localTime } from "../parts/times.js";
import { read } from "../session.js";
import { MOST_OPEN, openTables, stateOf, statePill, tableName } from "./lobby.js";

const SHOWN = { open: "Open", stuck: "Stuck", closed: "Closed" };
const RENEWAL_MILLIS = 5000;
const PAGE = 50;

/** @typedef {import("./lobby.js").Listed} Listed */

/** @type {import("../address.js").Screen} */
export function tablesScreen({ query, signal: screen }) {
  let show = oneOf(query.get("show"), SHOWN);
  const room = query.get("room") ?? undefined;
  // Reading again would take away the rows that were asked for with "Show more".
  const renewal = () =>
    show === "closed" || list.element.querySelectorAll("tbody tr").length > PAGE
      ? 0
      : RENEWAL_MILLIS;
  /** @type {Loaded} */
  const list = new Loaded(
    screen,
    (signal) =>
      show === "closed" ? closedList(room, signal) : openList(room, show === "stuck", signal),
    renewal,
  );
  const controls = choices("Which tables", SHOWN, show, (chosen) => {
    show = chosen;
    remember({ show });
    list.reload();
  });
  const above = room && link(address(["tables"]), "All tables");
  const title = room ? `Tables in ${room}` : "Tables";
  return [heading(title, { above, controls }), el("div", { class: "sheet" }, list.element)];
}

/**
 * @param {string | undefined} room
 * @param {boolean} onlyStuck
 * @param {AbortSignal} signal
 */
async function openList(room, onlyStuck, signal) {
  const { tables, now, whole, upToDate } = await openTables(signal, { room });
  const stuck = tables.filter((it) => stateOf(it, now).stuck);
  const shown = onlyStuck ? stuck : [...new Set([...stuck, ...tables])];
  const people = tables.reduce((sum, { players }) => sum + players, 0);
  const summary = `${chips(tables.length)} open, with ${count(people, "player")}. ${stuck.length ? chips(stuck.length) : "None"} stuck.`;
  return [
    !upToDate && banner("warn", "This list is behind the tables. Is the projector running?"),
    !whole &&
      banner("warn", `Only the newest ${chips(MOST_OPEN)} are read. A room's list has its own.`),
    shown.length > 0 && help(summary),
    shown.length > 0
      ? pagedGrid("Tables", columns(now), slices(shown, PAGE), signal)
      : empty(
          onlyStuck
            ? "No table is stuck."
            : "No table is open. One opens when a player joins a room.",
        ),
  ];
}

/**
 * @param {string | undefined} room
 * @param {AbortSignal} signal
 */
async function closedList(room, signal) {
  /** @type {import("../parts/grid.js").Page<Listed>} */
  const page = await pageOf(
    (cursor, later) => read("/v1/tables", later, { room, cursor, status: "closed" }),
    "tables",
    signal,
  );
  if (!page.records.length) return [empty("No table has closed.")];
  const [name, , , round, last] = columns(0);
  return [
    pagedGrid(
      "Tables",
      [name, ["Opened", (it) => localTime(it.created_at)], last, round],
      page,
      signal,
    ),
  ];
}

/**
 * @param {number} now
 * @returns {import("../parts/grid.js").Column<Listed>[]}
 */
const columns = (now) => [
  [
    "Table",
    (it) => twoLines(link(address(["tables", it.id]), quoted(tableName(it))), gameName(it.game)),
  ],
  ["State", (it) => twoLines(statePill(stateOf(it, now)), stateOf(it, now).why), "wide"],
  ["Seated", seated, "wide"],
  ["Round", (it) => chips(it.round), "figure"],
  ["Last event", (it) => localTime(it.last_event_at)],
];

/** @param {Listed} table */
function seated({ seats }) {
  const people = seats.filter(({ bot }) => !bot).map((it) => nameInText(it, seats));
  const bots = seats.length - people.length;
  return [...people, ...(bots ? [count(bots, "bot")] : [])].join(", ") || "Nobody";
}
