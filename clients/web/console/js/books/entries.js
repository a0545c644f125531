// The entries of wallets and of tables' ledgers, by period and reason.

import { el } from "../../../js/dom.js";
import { chips, spelled } from "../../../js/words/plain.js";
import { address, remember } from "../address.js";
import { pagedGrid, pageOf } from "../parts/grid.js";
import { code, empty, field, gain, help, link, quoted, select, twoLines } from "../parts/layout.js";
import { Loaded } from "../parts/loading.js";
import { daysOn, exactTime, localDay, ZONE } from "../parts/times.js";
import { namingLinks } from "../players/naming.js";
import { read, refusal } from "../session.js";
import { booksHeading, csvButton } from "./frame.js";

/** @typedef {(id: string) => HTMLElement} Namer */

/** @param {string} reason */
const reasonWords = (reason) => spelled(reason).replace(/ (in|out)$/, "-$1");

/** @param {string} id */
const tableLink = (id) => link(address(["tables", id]), code(id));

/**
 * @param {Namer} [named] For a list of more than one player's.
 * @returns {import("../parts/grid.js").Column<Schemas["WalletEntry"]>[]}
 */
export function walletColumns(named) {
  /** @type {ReturnType<typeof walletColumns>} */
  const columns = [
    ["At", (it) => exactTime(it.at)],
    ["Reason", (it) => reasonWords(it.reason)],
    ["Chips", (it) => gain(it.amount), "figure"],
    ["Balance", (it) => chips(it.balance), "figure"],
    [
      "For",
      (it) =>
        it.table_id
          ? tableLink(it.table_id)
          : twoLines(quoted(it.note) || code(it.reference), it.key_id && `By the key ${it.key_id}`),
      "wide",
    ],
  ];
  if (named) columns.splice(1, 0, ["Player", (it) => named(it.player_id)]);
  return columns;
}

/**
 * @param {Namer} named
 * @returns {import("../parts/grid.js").Column<Schemas["LedgerEntry"]>[]}
 */
function ledgerColumns(named) {
  /** @param {string} name */
  const account = (name) => (name.startsWith("player:") ? named(name.slice(7)) : `The ${name}`);
  /** @param {Schemas["LedgerEntry"]} entry */
  const where = ({ table_id, round, reason }) =>
    ["hand", "insurance", "void"].includes(reason)
      ? link(address(["tables", table_id, "rounds", round]), `Round ${round}`)
      : tableLink(table_id);
  return [
    ["At", (it) => exactTime(it.at)],
    ["From", (it) => account(it.from)],
    ["To", (it) => account(it.to)],
    ["Reason", (it) => reasonWords(it.reason)],
    ["Chips", (it) => chips(it.amount), "figure"],
    ["For", where],
  ];
}

/**
 * @param {"Wallets" | "Ledger"} page
 * @param {string} path
 * @param {string[]} reasons
 * @param {(named: Namer) => import("../parts/grid.js").Column<any>[]} columns
 * @returns {import("../address.js").Screen}
 */
const entriesScreen = (page, path, reasons, columns) => (visit) => {
  const [first, last] = ["first", "last"].map((name) =>
    el("input", {
      type: "date",
      min: "2000-01-01",
      max: "2999-12-31",
      value: visit.query.get(name) ?? localDay(new Date()),
    }),
  );
  const words = Object.fromEntries(reasons.map((it) => [it, reasonWords(it)]));
  const reason = select({ "": "Any", ...words }, visit.query.get("reason"));
  const query = () => {
    if (![first, last].every((it) => it.value && it.validity.valid) || first.value > last.value)
      throw refusal("Choose a first day, and a last day that is not before it.");
    const [since, until] = [first, last].map(({ value }, on) =>
      daysOn(new Date(`${value}T00:00`), on).toISOString(),
    );
    return { since, until, reason: reason.value || undefined };
  };

  const list = new Loaded(visit.signal, async (signal) => {
    const asked = { ...query(), limit: 25 };
    const found = await pageOf(
      (cursor, later) => read(path, later, { ...asked, cursor }),
      "entries",
      signal,
    );
    if (!found.records.length) return [empty("There are no such entries in these days.")];
    return [
      help(`Oldest first, in ${ZONE} time.`),
      pagedGrid("Entries", columns(namingLinks(signal)), found, signal),
    ];
  });
  const onchange = () => {
    remember({ first: first.value, last: last.value, reason: reason.value });
    list.reload();
  };
  const csv = csvButton(path, () => ({
    name: `${page.toLowerCase()}-${first.value}-to-${last.value}`,
    query: query(),
  }));
  const filters = [
    field("First day", first),
    field("Last day", last),
    field("Reason", reason),
    csv,
  ];
  return [
    booksHeading(page),
    el("div", { class: "filters ends", onchange }, ...filters),
    el("div", { class: "sheet" }, list.element),
  ];
};

export const walletsScreen = entriesScreen(
  "Wallets",
  "/v1/wallets/entries",
  ["adjustment", "buy_in", "cash_out", "refund"],
  walletColumns,
);

export const ledgerScreen = entriesScreen(
  "Ledger",
  "/v1/ledger/entries",
  ["hand", "insurance", "bank_sale", "void", "buy_in", "cash_out"],
  ledgerColumns,
);
