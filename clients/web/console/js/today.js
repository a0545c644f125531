// Today: the day's figures beside earlier days', and whatever needs looking at.

import { el, refill } from "../../js/dom.js";
import { chips, count, signed } from "../../js/words/plain.js";
import { gameName } from "../../js/words/rules.js";
import { address, remember } from "./address.js";
import { csvButton } from "./books/frame.js";
import { barChart, dayName } from "./parts/chart.js";
import { Grid } from "./parts/grid.js";
import {
  banner,
  choices,
  code,
  empty,
  gain,
  heading,
  help,
  link,
  oneOf,
  sheet,
  span,
  twoLines,
} from "./parts/layout.js";
import { keepingFocus, Loaded } from "./parts/loading.js";
import { DAY } from "./parts/times.js";
import { playerColumns } from "./players/search.js";
import { failureOf, me, read } from "./session.js";
import { openTables, stateOf } from "./tables/lobby.js";

const RENEWAL_MILLIS = 15_000;
const PERIODS = { "14d": "14 days", "30d": "30 days", "90d": "90 days" };
const PRACTICE = "vingtun-practice";

/** @typedef {{ day: string, players: number, rounds: number, staked: number, house_net: number }} Figures */
/** @type {[name: string, field: Exclude<keyof Figures, "day">][]} */
const FIGURES = [
  ["Players", "players"],
  ["Rounds", "rounds"],
  ["Staked", "staked"],
  ["House's result", "house_net"],
];
/** @type {import("./parts/grid.js").Column<Figures>[]} */
const COLUMNS = FIGURES.map(([name, field]) => [
  name,
  (it) => (field === "house_net" ? gain : chips)(it[field]),
  "figure",
]);

/** @type {import("./address.js").Screen} */
export function todayScreen({ query, signal: screen }) {
  let period = oneOf(query.get("period"), PERIODS);
  const since = () =>
    new Date(Date.now() - (Number.parseInt(period, 10) - 1) * DAY).toISOString().slice(0, 10);
  /** @param {(signal: AbortSignal) => Promise<import("../../js/dom.js").Child[]>} draw */
  const renewed = (draw) => new Loaded(screen, draw, () => RENEWAL_MILLIS);

  const [byRoom, byDay] = [el("div", {}, empty("Loading…")), el("div")];
  const figures = renewed(async (signal) => {
    /** @type {Schemas["DailyReport"]} */
    const report = await read("/v1/reports/daily", signal, { since: since() });
    const days = summed(report);
    keepingFocus(byRoom, () => refill(byRoom, rooms(report)));
    byDay.replaceChildren(
      new Grid("Days", [["Day", (it) => dayName(it.day)], ...COLUMNS], days.toReversed()).element,
    );
    return [
      el("div", { class: "charts" }, ...FIGURES.map(([name, field]) => card(name, field, days))),
    ];
  });
  const controls = choices("Days charted", PERIODS, period, (chosen) => {
    period = chosen;
    remember({ period });
    figures.reload();
  });
  const csv = csvButton("/v1/reports/daily", () => ({
    name: `days-from-${since()}`,
    query: { since: since() },
  }));
  const began = new Date(new Date().setUTCHours(0, 0, 0, 0));
  const local = began.getTimezoneOffset()
    ? `, so each begins at ${began.toLocaleTimeString(undefined, { timeStyle: "short" })} your time`
    : "";

  return [
    heading("Today", { below: `People's play, without bots. Days are UTC${local}.`, controls }),
    el("div", { class: "alerts" }, renewed(readiness).element, renewed(tablesNow).element),
    figures.element,
    el(
      "div",
      { class: "halves" },
      sheet("Rooms today", byRoom),
      sheet("Latest players", renewed(latestPlayers).element),
    ),
    el("details", { class: "sheet" }, el("summary", {}, "The charts as figures"), csv, byDay),
  ];
}

/** @type {(report: Schemas["DailyReport"]) => Figures[]} */
function summed({ days, totals }) {
  return totals.map(({ day, players }) => {
    const lines = days.filter((it) => it.day === day);
    /** @param {"rounds" | "staked" | "house_net"} field */
    const sum = (field) => lines.reduce((total, it) => total + it[field], 0);
    return {
      day,
      players,
      rounds: sum("rounds"),
      staked: sum("staked"),
      house_net: sum("house_net"),
    };
  });
}

/** @type {(name: string, field: (typeof FIGURES)[0][1], days: Figures[]) => HTMLElement} */
function card(name, field, days) {
  const [yesterday, today] = days.slice(-2).map((it) => it[field]);
  const net = field === "house_net";
  return sheet(
    name,
    el("p", { class: "headline" }, net ? gain(today) : chips(today)),
    help(`Yesterday ${(net ? signed : chips)(yesterday)}`),
    barChart(
      name,
      days.map((it) => ({ day: it.day, value: it[field] })),
    ),
  );
}

/** @param {Schemas["DailyReport"]} report */
function rooms({ days, totals }) {
  const { day, adjustments } = totals[totals.length - 1];
  const lines = days.filter((it) => it.day === day);
  /** @param {Schemas["DayFigures"]} line */
  const where = ({ room, game }) =>
    twoLines(room ? link(address(["tables"], { room }), room) : "No room", gameName(game));
  const adjusted = help(
    link(address(["books"], { reason: "adjustment" }), count(adjustments.count, "adjustment")),
    ` gave ${chips(adjustments.given)} and took ${chips(adjustments.taken)}, guests' first chips included.`,
  );
  return el(
    "div",
    { class: "loaded" },
    lines.length
      ? new Grid("Rooms today", [["Room", where], ...COLUMNS], lines).element
      : empty("Nobody has played today."),
    adjustments.count > 0 && adjusted,
  );
}

/** @param {string} detail The service puts settings and commands in backticks. */
const withCode = (detail) => detail.split("`").map((text, at) => (at % 2 ? code(text) : text));

/** @param {AbortSignal} signal */
async function readiness(signal) {
  try {
    /** @type {Schemas["Readiness"]} */
    const { warnings } = await read("/readyz", signal);
    if (!warnings.length) return [banner("good", "The service is ready, and warns of nothing.")];
    return warnings.map(({ detail }) =>
      banner("warn", span(el("b", {}, "At risk. "), ...withCode(detail))),
    );
  } catch (error) {
    const failure = failureOf(error);
    // The service's own 503 is this route's answer. Any other failure is tried again.
    if (!failure.problem) throw error;
    return [banner("bad", span(el("b", {}, "Not ready. "), ...withCode(failure.detail)))];
  }
}

/** @param {AbortSignal} signal */
async function tablesNow(signal) {
  const { tables, now, whole } = await openTables(signal);
  const stuck = tables.filter((it) => stateOf(it, now).stuck).length;
  const people = tables.reduce((sum, { players }) => sum + players, 0);
  const open = link(
    address(["tables"]),
    `${whole ? "" : "Over "}${count(tables.length, "table")} open`,
  );
  const trouble =
    stuck > 0 && link(address(["tables"], { show: "stuck" }), `${chips(stuck)} stuck`);
  return [
    banner(stuck ? "bad" : "plain", span(open, `, ${count(people, "player")} seated. `, trouble)),
  ];
}

/** @param {AbortSignal} signal */
async function latestPlayers(signal) {
  const { players } = await read("/v1/players", signal, { limit: 5 });
  if (players.length) return [new Grid("Latest players", playerColumns(), players).element];
  const elsewhere =
    me.app !== PRACTICE &&
    span(" Those of the practice link are in ", code(PRACTICE), ", which has its own key.");
  return [empty("The app ", code(me.app), " has no players yet.", elsewhere)];
}
