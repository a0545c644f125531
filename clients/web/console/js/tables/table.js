// One table: watching it, its seats and rounds, and the operator's orders.

import { el, fill, refill } from "../../../js/dom.js";
import { setClock } from "../../../js/table/countdown.js";
import { drawFelt } from "../../../js/table/felt.js";
import { Narrator } from "../../../js/table/narrator.js";
import { nameInText } from "../../../js/words/names.js";
import { chips, spelled } from "../../../js/words/plain.js";
import { gameName } from "../../../js/words/rules.js";
import { address } from "../address.js";
import { askForAudit } from "../books/audits.js";
import { Grid, pagedGrid } from "../parts/grid.js";
import {
  banner,
  code,
  control,
  empty,
  heading,
  link,
  pill,
  quoted,
  row,
  sheet,
  span,
  twoLines,
} from "../parts/layout.js";
import { keepingFocus, Loaded, persist } from "../parts/loading.js";
import { exactTime } from "../parts/times.js";
import { playerLink } from "../players/naming.js";
import { mayAct, read, tablePath } from "../session.js";
import { stateOf, statePill, tableName } from "./lobby.js";
import { askToRemove, orderButtons } from "./orders.js";

const RECALLED_EVENTS = 120;
const STORY_LINES = 100;
const WAIT_SECONDS = 10;
const ROUNDS = 10;

/** @type {import("../address.js").Screen} */
export function tableScreen({ ids: [id], signal }) {
  const [title, below, controls] = [span("Table"), row(code(id)), row()];
  const [warning, seats, story] = [
    el("div", { class: "loaded" }),
    el("div"),
    el("ol", { class: "story" }),
  ];
  const body = el("div", { class: "loaded" }, empty("Loading…"));
  /** @type {View} */
  let latest;
  /** @type {Loaded | undefined} */
  let rounds;
  /** @type {string | undefined} */
  let lastEventAt;

  /** @type {Watcher} */
  const show = (view, scene, lines, events) => {
    latest = view;
    if (!rounds) {
      rounds = new Loaded(signal, (reading) => pastRounds(latest, reading));
      fill(
        body,
        warning,
        el(
          "div",
          { class: "stage" },
          el("section", { id: "felt", "aria-label": "The table" }),
          sheet("As it happens", story),
        ),
        el("div", { class: "halves" }, sheet("Seats", seats), sheet("Rounds", rounds.element)),
      );
    } else if (events.some(({ type }) => type === "round_ended" || type === "round_voided")) {
      // Someone who has asked for earlier rounds is reading them.
      if (rounds.element.querySelectorAll("tbody tr").length <= ROUNDS) rounds.reload();
    }
    lastEventAt = events.at(-1)?.at ?? lastEventAt;
    const state = stateOf(timesOf(view, lastEventAt), Date.parse(view.now));
    refill(title, quoted(tableName(view)));
    refill(below, statePill(state), span(gameName(view.game)), code(id));
    refill(warning, state.why && banner(state.tone, state.why));
    const buttons = [
      ...(mayAct() ? orderButtons(view) : []),
      control("Audit", () => askForAudit(id)),
    ];
    keepingFocus(controls, () => refill(controls, ...buttons));
    keepingFocus(seats, () => refill(seats, seatGrid(view)));
    story.prepend(...lines.map((line) => el("li", {}, line)).reverse());
    while (story.children.length > STORY_LINES) story.lastChild?.remove();
    drawFelt(scene);
  };

  watch(id, signal, show, ({ detail }) => fill(body, banner("bad", detail)));
  return [heading(title, { above: link(address(["tables"]), "Tables"), below, controls }), body];
}

/** @typedef {(view: View, scene: Scene, lines: string[], events: LogEvent[]) => void} Watcher */

/**
 * Follow by long polls, which an auditor's key may make too, and which keep the key in a header.
 * @param {string} id
 * @param {AbortSignal} signal
 * @param {Watcher} show
 * @param {(failure: Failure) => void} refused
 */
async function watch(id, signal, show, refused) {
  /** @type {Narrator | undefined} */
  let narrator;
  /** @type {View | undefined} */
  let shown;
  let inTouch = false;
  const step = async () => {
    const path = tablePath(id);
    // After a failure there is no wait, so that the notice of it goes at once.
    const waiting = inTouch;
    inTouch = false;
    if (shown && waiting)
      await read(`${path}/events`, signal, { after: shown.seq, limit: 1, wait: WAIT_SECONDS });
    /** @type {View} */
    const view = await read(path, signal);
    const after = Math.max(view.seq - RECALLED_EVENTS, shown?.seq ?? 1);
    if (!narrator || after !== shown?.seq)
      narrator = new Narrator(await read(path, signal, { at: after }));
    const limit = view.seq - after;
    /** @type {LogEvent[]} */
    const events = limit > 0 ? (await read(`${path}/events`, signal, { after, limit })).events : [];
    const lines = events.flatMap((event) => narrator?.follow(event, view.seats).told ?? []);
    narrator.arriveAt(view);
    useClockOf(view);
    show(view, narrator.scene, lines, events);
    shown = view;
    inTouch = true;
    return view.status !== "closed";
  };
  while (await persist(signal, step, refused));
}

/** @param {View} view The felt's countdowns ask a seat for the time, and here there is none. */
function useClockOf({ now }) {
  const ahead = Date.parse(now) - Date.now();
  /** @param {string} deadline */
  const secondsLeft = (deadline) => Math.max(Date.parse(deadline) - Date.now() - ahead, 0) / 1000;
  setClock(/** @type {Seat} */ ({ secondsLeft }));
}

/**
 * @param {View} view
 * @param {string | undefined} lastEventAt
 */
function timesOf({ status, waiting_on, next_round_at, now }, lastEventAt) {
  const opening = status === "playing" && next_round_at;
  const deadlines = [...waiting_on.map(({ deadline }) => deadline), opening].flatMap(
    (it) => it || [],
  );
  return { status, next_deadline: deadlines.sort()[0] ?? null, last_event_at: lastEventAt ?? now };
}

/** @param {View} view */
function seatGrid({ id, seats, waiting_on }) {
  if (!seats.length) return empty("Nobody is seated.");
  /** @param {SeatView} it */
  const doing = (it) =>
    waiting_on.some(({ seat }) => seat === it.seat) ? pill("To move", "warn") : spelled(it.status);
  /** @type {import("../parts/grid.js").Column<SeatView>[]} */
  const columns = [
    ["Player", (it) => (it.bot ? twoLines(nameInText(it, seats), "A bot") : playerLink(it))],
    ["Seat", (it) => String(it.seat), "figure"],
    ["State", doing],
    ["Chips", (it) => chips(it.balance), "figure"],
  ];
  if (mayAct())
    columns.push([
      "Order",
      (it) => it.status !== "leaving" && control("Remove", () => askToRemove(id, it), true),
      "controls",
    ]);
  return new Grid("Seats", columns, seats).element;
}

/**
 * @param {View} view
 * @param {AbortSignal} signal
 */
async function pastRounds({ id, round }, signal) {
  if (!round) return [empty("No round has opened yet.")];
  /** @type {(last: number, signal: AbortSignal) => Promise<import("../parts/grid.js").Page<RoundSummary>>} */
  const upTo = async (last, reading) => {
    const after = Math.max(last - ROUNDS, 0);
    const { rounds } = await read(`${tablePath(id)}/rounds`, reading, {
      after,
      limit: last - after,
    });
    return { records: rounds.reverse(), next: after ? (later) => upTo(after, later) : null };
  };
  /** @type {import("../parts/grid.js").Column<RoundSummary>[]} */
  const columns = [
    ["Round", (it) => link(address(["tables", id, "rounds", it.round]), `Round ${it.round}`)],
    ["Opened", (it) => exactTime(it.opened_at)],
    ["State", (it) => (it.status === "voided" ? pill("Voided", "bad") : spelled(it.status))],
  ];
  return [pagedGrid("Rounds", columns, await upTo(round, signal), signal)];
}
