// Each player's result, how it came about, and who pays whom.

import { el, fill, part } from "../dom.js";
import { ONCE } from "../service.js";
import { everyName } from "../words/names.js";
import { chips, signed } from "../words/plain.js";
import { settlingWords } from "../words/settling.js";
import { chart, lineClass } from "./chart.js";

const HOUSE = "house";

/**
 * @param {import("../api.js").Api} api
 * @param {View | undefined} view
 */
export async function drawLedger(api, view) {
  if (!view) return;
  const [ledger, rounds] = await Promise.all([api.ledger(ONCE), api.endedRounds()]);
  const { results, balances, settle_up } = ledger;
  const names = everyName(ledger, rounds, view.seats).set(HOUSE, "The house");
  const rows = results.map(({ player_id, bought_in, net }, index) =>
    row(lineClass(index), names.get(player_id), chips(bought_in), net),
  );
  const house = balances.find(({ account }) => account === HOUSE);
  if (house) rows.push(row("", names.get(HOUSE), "", house.balance));
  const headings = ["Player", "Bought in", "Result"].map((text) =>
    el("th", { scope: "col" }, text),
  );
  const { heading, note, lines } = settlingWords(view, settle_up, names);
  fill(
    part("#ledger"),
    el("table", {}, el("thead", {}, el("tr", {}, ...headings)), el("tbody", {}, ...rows)),
    rounds.length > 0 && el("h3", {}, "Round by round"),
    rounds.length > 0 && chart(results.map(({ player_id }) => runningTotals(rounds, player_id))),
    el("h3", {}, heading),
    el("p", {}, note),
    el("ul", {}, ...lines.map((line) => el("li", {}, line))),
  );
}

/**
 * @param {string} line The class of its line in the chart.
 * @param {string | undefined} name
 * @param {string} boughtIn
 * @param {number} net
 */
function row(line, name, boughtIn, net) {
  return el(
    "tr",
    {},
    el("th", { scope: "row" }, line && el("span", { class: `swatch ${line}` }), name),
    el("td", {}, boughtIn),
    el("td", { class: net > 0 ? "up" : net < 0 && "down" }, signed(net)),
  );
}

/**
 * @param {RoundSummary[]} rounds
 * @param {string} id
 */
function runningTotals(rounds, id) {
  const totals = [0];
  for (const { results } of rounds) {
    totals.push(totals[totals.length - 1] + (results.find((r) => r.player_id === id)?.net ?? 0));
  }
  return totals;
}
