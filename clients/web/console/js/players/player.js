// One player: their chips and seats, what can be done about them, and their history.

import { button, el, fill } from "../../../js/dom.js";
import { chips } from "../../../js/words/plain.js";
import { address, remember } from "../address.js";
import {
  banner,
  choices,
  code,
  control,
  heading,
  link,
  oneOf,
  quoted,
  row,
  tiles,
} from "../parts/layout.js";
import { keepingFocus, Loaded } from "../parts/loading.js";
import { localTime } from "../parts/times.js";
import { mayAct, playerPath, read } from "../session.js";
import { askToRemove } from "../tables/orders.js";
import { askToAdjust, askToErase, askToLimit, askToRename } from "./changes.js";
import { limitChanges, roundsPlayed, walletEntries } from "./history.js";
import { findListed, isBlocked, limitPills } from "./naming.js";
import { WhenField } from "./when-field.js";

const LISTS = { rounds: "Rounds", wallet: "Wallet", limits: "Changes of limits" };

/** @type {import("../address.js").Screen} */
export function playerScreen(visit) {
  const [id] = visit.ids;
  const [title, below, controls] = [el("span", {}, "Player"), row(code(id)), row()];
  let list = oneOf(visit.query.get("list"), LISTS);
  const changed = () => {
    standing.reload();
    history.reload();
  };

  const standing = new Loaded(visit.signal, async (signal) => {
    /** @type {[Schemas["Player"], Wallet]} */
    const [player, wallet] = await Promise.all([
      read(playerPath(id), signal),
      read(`${playerPath(id)}/wallet`, signal),
    ]);
    const known =
      player.name || player.chips || player.seats.length || (await findListed(id, signal));
    fill(title, quoted(player.name) || "No name");
    fill(below, code(id), ...limitPills(player.limits));
    if (mayAct())
      keepingFocus(controls, () => fill(controls, ...controlsFor(player, wallet, changed)));
    const { blocked_until } = player.limits;
    return [
      !known &&
        banner("warn", "No player is listed with this id. It may be mistyped, a bot's, or erased."),
      tiles(
        ["Wallet", chips(wallet.balance)],
        [
          "In play",
          chips(wallet.in_play),
          wallet.at_tables > 0 && `${chips(wallet.at_tables)} bought in`,
        ],
        ["Rank", player.rank ? chips(player.rank) : "None"],
        [
          "Last played",
          el("small", {}, player.last_played_at ? localTime(player.last_played_at) : "Never"),
        ],
      ),
      blocked_until &&
        isBlocked(player.limits) &&
        banner("bad", `Blocked until: ${localTime(blocked_until)}.`),
      ...player.seats.map((seat) => seatLine(player, seat, changed)),
    ];
  });

  const history = new Loaded(visit.signal, (signal) => {
    when.element.hidden = list !== "rounds";
    if (list === "rounds") return roundsPlayed(id, when.at, signal);
    return (list === "wallet" ? walletEntries : limitChanges)(id, signal);
  });
  // Someone who came with a time wants its round: in sight, and opened by Enter.
  history.onShown = () => {
    if (document.activeElement?.matches("h2"))
      history.element.querySelector(/** @type {"a"} */ (".chosen a"))?.focus();
  };
  const when = new WhenField(visit, () => {
    remember(when.query);
    history.reload();
  });
  const lists = choices("History", LISTS, list, (chosen) => {
    list = chosen;
    remember({ list });
    history.reload();
  });

  return [
    heading(title, { above: link(address(["players"]), "Players"), below, controls }),
    standing.element,
    el(
      "section",
      { class: "sheet" },
      el("div", { class: "toolbar" }, lists, when.element),
      history.element,
    ),
  ];
}

/**
 * @param {Schemas["Player"]} player
 * @param {Wallet} wallet
 * @param {() => unknown} changed
 */
function controlsFor(player, wallet, changed) {
  return [
    button("Refund", () => askToAdjust(player, {}, changed)),
    control("Take chips", () => askToAdjust(player, { taking: true }, changed)),
    control("Set limits", () => askToLimit(player, changed)),
    control("Rename", () => askToRename(player, changed)),
    control("Erase", () => askToErase(player, wallet, changed), true),
  ];
}

/**
 * @param {Schemas["Player"]} player
 * @param {Schemas["PlayerSeat"]} seat
 * @param {() => unknown} changed
 */
function seatLine(player, { table_id, seat, room }, changed) {
  const table = link(address(["tables", table_id]), code(table_id));
  return banner(
    "plain",
    el("span", {}, `In seat ${seat} at `, table, room && `, in the room ${room}`),
    mayAct() && control("Remove", () => askToRemove(table_id, player, changed), true),
  );
}
