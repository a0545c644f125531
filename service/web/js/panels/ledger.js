// Each player's result, how it came about, and who pays whom.

import { el, fill, part } from "../dom.js";
import { chips, signed } from "../words.js";
import { chart, lineClass } from "./chart.js";

/** @param {import("../api.js").Api} api */
export async function drawLedger(api) {
  const [{ results, settle_up }, rounds] = await Promise.all([api.ledger(), api.rounds()]);
  const names = new Map(Object.entries({ house: "The house", ...api.session.kept.names }));
  /** @param {string} id */
  const named = (id) => el("bdi", {}, names.get(id) ?? id);
  const players = results.map(({ player_id }) => player_id);
  const rows = results.map(({ player_id, bought_in, net }, index) =>
    el(
      "tr",
      {},
      el(
        "th",
        { scope: "row" },
        el("span", { class: `swatch ${lineClass(index)}` }),
        named(player_id),
      ),
      el("td", {}, chips(bought_in)),
      el("td", { class: net > 0 ? "up" : net < 0 && "down" }, signed(net)),
    ),
  );
  const headings = ["Player", "Bought in", "Result"].map((text) =>
    el("th", { scope: "col" }, text),
  );
  const payments = settle_up.map(({ from, to, amount }) =>
    el("li", {}, named(from), " pays ", named(to), ` ${chips(amount)}`),
  );
  const ended = rounds.filter(({ ended_at }) => ended_at);
  fill(
    part("#ledger"),
    el("table", {}, el("thead", {}, el("tr", {}, ...headings)), el("tbody", {}, ...rows)),
    ended.length > 0 && el("h3", {}, "Round by round"),
    ended.length > 0 && chart(players.map((id) => runningTotals(ended, id))),
    el("h3", {}, "To settle up"),
    payments.length ? el("ul", {}, ...payments) : el("p", {}, "Nobody owes anything."),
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
