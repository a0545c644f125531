// A player's rounds, their wallet's entries, and the changes of their limits.

import { chips, count, spelled } from "../../../js/words/plain.js";
import { gameName } from "../../../js/words/rules.js";
import { address } from "../address.js";
import { walletColumns } from "../books/entries.js";
import { Grid, pagedGrid, pageOf, slices } from "../parts/grid.js";
import { code, empty, gain, help, link, pill, quoted, row, twoLines } from "../parts/layout.js";
import { exactTime, lengthOf, localTime, MINUTE } from "../parts/times.js";
import { playerPath, read } from "../session.js";

const MOST_ENTRIES = 20_000;

/** @typedef {Schemas["StatementRound"]} Played */

/**
 * The newest first. With a time, those on either side of it.
 * @param {string} id
 * @param {Date | null} at
 * @param {AbortSignal} signal
 */
export async function roundsPlayed(id, at, signal) {
  /** @type {Schemas["StatementTotals"] | undefined} */
  let totals;
  /** @type {(query: object, first: number) => Promise<import("../parts/grid.js").Page<Played>>} */
  const rounds = (query, first) =>
    pageOf(
      async (cursor, later) => {
        const limit = cursor ? 25 : first;
        const page = await read(`${playerPath(id)}/statement`, later, { ...query, cursor, limit });
        totals ??= page.totals;
        return page;
      },
      "rounds",
      signal,
    );
  const [before, after] = await Promise.all([
    rounds({ order: "newest", until: at?.toISOString() }, at ? 10 : 25),
    at && rounds({ since: at.toISOString() }, 4),
  ]);
  const shown = [...(after?.records ?? []).toReversed(), ...before.records];
  if (!shown.length) return [empty("They have played no rounds.")];

  /** @param {Played} round */
  const offset = (round) => Date.parse(round.ended_at) - (at?.getTime() ?? 0);
  const nearest = at && shown.reduce((a, b) => (Math.abs(offset(b)) < Math.abs(offset(a)) ? b : a));
  const grid = new Grid("Rounds", roundColumns(id, nearest), shown)
    .continued(signal, before.next, { label: "Earlier rounds" })
    .continued(signal, after?.next, { label: "Later rounds", end: "prepend" });
  if (!nearest)
    return [
      totals && help(`${count(totals.rounds, "round")} in all: `, gain(totals.net)),
      grid.element,
    ];
  grid.rows[shown.indexOf(nearest)].classList.add("chosen");
  const apart = `${lengthOf(offset(nearest))} ${offset(nearest) < 0 ? "earlier" : "later"}`;
  const far = Math.abs(offset(nearest)) > 30 * MINUTE;
  return [
    far && help(`They were not playing then. Their nearest round was ${apart}.`),
    grid.element,
  ];
}

/**
 * @param {string} id
 * @param {Played | null} nearest
 * @returns {import("../parts/grid.js").Column<Played>[]}
 */
const roundColumns = (id, nearest) => [
  [
    "Ended",
    (it) =>
      row(
        link(
          address(["tables", it.table_id, "rounds", it.round], { as: id }),
          exactTime(it.ended_at),
        ),
        it === nearest && pill("Nearest", "warn"),
        it.was_banker && pill("Banker"),
        it.voided && pill("Voided", "bad"),
      ),
  ],
  ["Game", (it) => gameName(it.game)],
  ["Round", (it) => String(it.round), "figure"],
  ["Staked", (it) => chips(it.staked), "figure"],
  ["Result", (it) => gain(it.net), "figure"],
];

/**
 * The route gives the oldest first, and the newest are wanted.
 * @param {string} id
 * @param {AbortSignal} signal
 */
export async function walletEntries(id, signal) {
  /** @type {Schemas["WalletEntry"][]} */
  const all = [];
  /** @type {string | undefined} */
  let cursor;
  do {
    const page = await read(`${playerPath(id)}/wallet/entries`, signal, { cursor, limit: 1000 });
    all.push(...page.entries);
    cursor = page.next_cursor ?? undefined;
  } while (cursor && all.length < MOST_ENTRIES);
  if (!all.length) return [empty("Their wallet has no entries.")];
  return [
    cursor && help(`These are the first ${chips(MOST_ENTRIES)}. Books has the later ones, by day.`),
    pagedGrid("Wallet entries", walletColumns(), slices(all.reverse()), signal),
  ];
}

/**
 * @param {string} id
 * @param {AbortSignal} signal
 */
export async function limitChanges(id, signal) {
  /** @type {import("../parts/grid.js").Page<Schemas["LimitChange"]>} */
  const page = await pageOf(
    (cursor, later) => read(`${playerPath(id)}/limits`, later, { cursor }),
    "changes",
    signal,
  );
  if (!page.records.length) return [empty("No limit has ever been set.")];
  /** @type {import("../parts/grid.js").Column<Schemas["LimitChange"]>[]} */
  const columns = [
    ["Changed", (it) => localTime(it.at)],
    ["By", (it) => twoLines(spelled(it.by), it.key_id && code(it.key_id))],
    ["Blocked until", (it) => (it.blocked_until ? localTime(it.blocked_until) : "No block")],
    [
      "Daily loss limit",
      (it) => (it.daily_loss_limit === null ? "None" : chips(it.daily_loss_limit)),
    ],
    ["Note", (it) => quoted(it.note), "wide"],
  ];
  return [pagedGrid("Changes of limits", columns, page, signal)];
}
