// Ordering an audit, the list of audits, and what one found.

import { button, el } from "../../../js/dom.js";
import { markWords } from "../../../js/panels/marks.js";
import { chips, count, spelled } from "../../../js/words/plain.js";
import { address, go } from "../address.js";
import { ask } from "../parts/asking.js";
import { pagedGrid, pageOf, slices } from "../parts/grid.js";
import {
  banner,
  code,
  empty,
  field,
  heading,
  help,
  link,
  pill,
  select,
  sheet,
  tiles,
} from "../parts/layout.js";
import { Loaded } from "../parts/loading.js";
import { DAY, localTime } from "../parts/times.js";
import { playerLink } from "../players/naming.js";
import { auditPath, read, write } from "../session.js";
import { booksHeading } from "./frame.js";

const RENEWAL_MILLIS = 1000;
const MARKS_SHOWN = 5;
const PERIODS = {
  "1 day": "The last 24 hours",
  "7 days": "The last 7 days",
  "30 days": "The last 30 days",
  all: "All time",
};
/** @type {Record<string, [string, import("../parts/layout.js").Tone, string]>} */
const VERDICTS = {
  sound: ["Sound", "good", "Every check passed."],
  incomplete: [
    "Sound so far",
    "good",
    "No fault was found. A table that is still open cannot be checked to its end.",
  ],
  unsound: ["Unsound", "bad", "Something does not add up. The faults are listed first below."],
};

/** @typedef {Schemas["Audit"]} Audit */

/** @param {string} [tableId] */
export function askForAudit(tableId) {
  const [period, opened] = [select(PERIODS), Date.now()];
  let id = "";
  ask({
    title: tableId ? "Audit this table?" : "Order an audit?",
    body: [
      !tableId && field("Tables that were open in", period),
      help(
        "It verifies each whole log, and compares the books and wallets with it. It changes nothing.",
      ),
    ],
    verb: "Order the audit",
    async send(key) {
      const days = Number.parseInt(period.value, 10);
      const since = days ? new Date(opened - days * DAY).toISOString() : undefined;
      ({ id } = await write(
        "POST",
        "/v1/audits",
        tableId ? { table_id: tableId } : { since },
        key,
      ));
      return "The audit is ordered.";
    },
    after: (done) => go(address(done ? ["books", "audits", id] : ["books", "audits"])),
  });
}

/** @param {string} verdict */
function verdictPill(verdict) {
  const [words, tone] = VERDICTS[verdict] ?? [
    spelled(verdict),
    verdict === "unreadable" ? "bad" : "warn",
  ];
  return pill(words, tone);
}

/** @param {Audit} audit */
function scopeOf({ table_id, since, until }) {
  if (table_id) return `The table ${table_id}`;
  return (
    [since && `From: ${localTime(since)}`, until && `Until: ${localTime(until)}`]
      .filter(Boolean)
      .join(". ") || "All time"
  );
}

/** @param {Audit} audit */
const tablesIn = ({ counts }) => Object.values(counts).reduce((a, b) => a + b, 0);

/** @type {import("../address.js").Screen} */
export function auditsScreen({ signal: screen }) {
  let unfinished = false;
  /** @type {import("../parts/grid.js").Column<Audit>[]} */
  const columns = [
    ["Ordered", (it) => link(address(["books", "audits", it.id]), localTime(it.created_at))],
    ["Result", (it) => verdictPill(it.verdict ?? it.status)],
    ["Of", scopeOf, "wide"],
    ["Tables", (it) => chips(tablesIn(it)), "figure"],
    ["Marks", (it) => chips(it.marks ?? 0), "figure"],
  ];
  /** @param {AbortSignal} signal */
  const draw = async (signal) => {
    /** @type {import("../parts/grid.js").Page<Audit>} */
    const page = await pageOf(
      (cursor, later) => read("/v1/audits", later, { cursor }),
      "audits",
      signal,
    );
    unfinished = page.records.some(({ verdict }) => !verdict);
    return [
      page.records.length
        ? pagedGrid("Audits", columns, page, signal)
        : empty("No audit was ordered in the last 90 days."),
    ];
  };
  const list = new Loaded(screen, draw, () => (unfinished ? 3 * RENEWAL_MILLIS : 0));
  const order = el(
    "div",
    { class: "toolbar" },
    help("An audit checks every card, chip and wallet against the logs."),
    button("Order an audit", () => askForAudit()),
  );
  return [booksHeading("Audits"), order, el("div", { class: "sheet" }, list.element)];
}

/** @type {import("../address.js").Screen} */
export function auditScreen({ ids: [id], signal: screen }) {
  let finished = false;
  /** @param {AbortSignal} signal */
  const draw = async (signal) => {
    /** @type {Audit} */
    const audit = await read(auditPath(id), signal);
    finished = audit.status === "finished";
    const { verdict, counts, wallets, tables } = audit;
    const waiting =
      audit.status === "queued" ? "Queued. It starts when a worker takes it." : "Running…";
    return [
      help(`${scopeOf(audit)}. Ordered: ${localTime(audit.created_at)}.`),
      verdict
        ? banner(
            VERDICTS[verdict][1],
            el("b", {}, `${VERDICTS[verdict][0]}.`),
            VERDICTS[verdict][2],
          )
        : banner("warn", waiting),
      tiles(
        ["Tables", chips(tablesIn(audit)), `${chips(counts.incomplete ?? 0)} still open`],
        ["Unsound", chips(counts.unsound ?? 0), `${count(audit.events, "event")} read`],
        ["Wallets", chips(wallets?.checked ?? 0), `${chips(wallets?.mismatches ?? 0)} at fault`],
        ["Marks", chips(audit.marks ?? 0), "Where the server settled something for a player"],
      ),
      wallets?.first[0] &&
        sheet("Wallets at fault", pagedGrid("Wallets", MISMATCHES, slices(wallets.first), signal)),
      tables[0] &&
        sheet(
          "Tables to look at",
          pagedGrid("Tables", TABLES, slices(tables), signal),
          tables.length >= 100 && help("An audit lists up to 100 of each kind."),
        ),
    ];
  };
  const body = new Loaded(screen, draw, () => (finished ? 0 : RENEWAL_MILLIS));
  return [
    heading("Audit", { above: link(address(["books", "audits"]), "Audits"), below: code(id) }),
    body.element,
  ];
}

/** @type {import("../parts/grid.js").Column<Schemas["WalletMismatch"]>[]} */
const MISMATCHES = [
  ["Player", ({ player_id }) => playerLink({ player_id, name: null })],
  ["Table", ({ table_id }) => table_id && link(address(["tables", table_id]), code(table_id))],
  ["Fault", (it) => it.detail, "wide"],
];

/** @type {import("../parts/grid.js").Column<Schemas["TableAudit"]>[]} */
const TABLES = [
  ["Table", (it) => link(address(["tables", it.table_id]), code(it.table_id))],
  ["Result", (it) => verdictPill(it.differences.length ? "unsound" : it.report.verdict)],
  ["Rounds", (it) => chips(it.report.rounds), "figure"],
  ["Found", found, "wide"],
];

/** @param {Schemas["TableAudit"]} table */
function found({ table_id, report, differences }) {
  const marks = (report.marks?.first ?? [])
    .slice(0, MARKS_SHOWN)
    .map((mark) => [
      mark.round
        ? link(address(["tables", table_id, "rounds", mark.round]), `Round ${mark.round}`)
        : "Before round 1",
      `: ${markWords(mark)}.`,
    ]);
  const unlisted = (report.marks?.count ?? 0) - marks.length;
  const lines = [
    ...(report.fault ? [[report.summary]] : []),
    ...differences.map((it) => [it]),
    ...marks,
    ...(unlisted ? [[`And ${count(unlisted, "more mark")}.`]] : []),
  ];
  return lines.length ? el("div", {}, ...lines.map((it) => el("p", {}, ...it))) : "Nothing amiss";
}
