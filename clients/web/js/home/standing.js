// How the visitor stands: their wallet, their rank and the leaderboard.

import { button, el, unseen } from "../dom.js";
import { chips, count } from "../words/plain.js";
import { onBreakUntil } from "./guest.js";

/** @typedef {import("./lobby.js").Lobby} Lobby */

/** @param {Lobby} lobby */
export function walletCard({ wallet, me }) {
  const heading = el("p", { class: "legend" }, "Your wallet");
  if (!wallet) return [heading, el("p", { class: "unopened" }, "It opens when you first play.")];
  const { balance, in_play } = wallet;
  const limit = me?.limits.daily_loss_limit;
  return [
    heading,
    el(
      "p",
      {},
      el("b", {}, count(balance, "chip")),
      in_play > 0 &&
        el("span", { class: "aside" }, unseen(", "), `and ${chips(in_play)} at a table`),
    ),
    typeof limit === "number" && el("p", { class: "aside" }, `Daily loss limit: ${chips(limit)}`),
  ];
}

/** @param {Lobby} lobby */
export function rankCard({ me }) {
  if (!me) return [];
  return [
    el("p", { class: "legend" }, "Your rank"),
    me.rank
      ? el("p", {}, el("b", {}, `No. ${chips(me.rank)}`))
      : el("p", { class: "unopened" }, "After a round"),
  ];
}

/**
 * For a wallet that can buy no seat. A new guest is no way round a break.
 * @param {Lobby} lobby
 * @param {() => unknown} startAgain
 */
export function spentCard({ rooms, wallet, me, otherWallets }, startAgain) {
  const paid = rooms.filter(({ options }) => options.wallet);
  if (!wallet || wallet.at_tables || !paid.length || onBreakUntil(me?.limits)) return;
  if (paid.some(({ buy_in }) => buy_in.min <= wallet.balance)) return;
  const [next, label] = otherWallets
    ? ["This browser has another.", "Give up this wallet"]
    : ["A new guest gets a new one.", "Start again as a new guest"];
  return el(
    "div",
    { class: "call news" },
    el("p", {}, el("b", {}, "Your wallet has too little for a stake. "), next),
    button(label, startAgain, { class: "second" }),
  );
}

/** @param {Lobby} lobby Of the leaders, only the visitor's own row has a `player_id`. */
export function leaderboard({ leaders, me }) {
  if (!leaders) return [];
  const rows = leaders.map((it) => leaderRow(it));
  if (me?.rank && !leaders.some(({ player_id }) => player_id))
    rows.push(leaderRow({ ...me, rank: me.rank }, "below"));
  const note = rows.length
    ? "Chips at a table count as of the last round. Equal chips share a rank."
    : "Nobody has played a round yet.";
  return [
    el("h3", {}, "Leaderboard"),
    rows.length > 0 && el("table", {}, el("tbody", {}, ...rows)),
    el("p", { class: "help" }, note),
  ];
}

/**
 * @param {Schemas["RankedPlayer"]} leader
 * @param {string} [dress]
 */
function leaderRow({ rank, name, player_id, chips: worth }, dress = "") {
  return el(
    "tr",
    { class: `${player_id ? "mine" : ""} ${dress}`.trim() },
    el("td", { class: "rank" }, el("span", { "data-rank": rank }, chips(rank))),
    el("th", { scope: "row" }, el("bdi", {}, name ?? "A guest"), player_id && " (you)"),
    el("td", {}, chips(worth)),
  );
}
