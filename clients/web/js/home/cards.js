// The parts of the home page, each drawn from what the server said.

import { button, el } from "../dom.js";
import { chips, count } from "../words/plain.js";
import { gameName, gameSummary } from "../words/rules.js";
import { buyIn } from "./guest.js";

/**
 * @typedef {object} Lobby A visitor who has not yet played has no player, wallet or leaders.
 * @property {Room[]} rooms
 * @property {import("../library.js").Player} [player]
 * @property {Wallet} [wallet]
 * @property {Schemas["RankedPlayer"][]} [leaders]
 * @property {Schemas["PlayerSeat"][]} seats
 */

/** @typedef {(room: string, wish: Schemas["NewRoomSeat"]) => unknown} Join */

/**
 * @param {Room} room
 * @param {Lobby} lobby
 * @param {Join} join
 */
export function roomCard(room, { rooms, wallet, seats }, join) {
  const { name, options, bots, players } = room;
  const seated = seats.some((seat) => seat.room === name);
  const disabled = wallet && (buyIn(room, wallet) ?? 0) > wallet.balance;
  const facts = [
    `Stakes ${chips(options.min_stake)} to ${chips(options.max_stake)}`,
    bots && count(bots, "bot"),
    `${players || "nobody"} playing`,
  ];
  const moves = seated
    ? [button("Back to your seat", () => join(name, { resume_only: true }))]
    : [
        button("Play", () => join(name, {}), { disabled }),
        button("Play with friends", () => join(name, { new_table: true }), {
          disabled,
          class: "second",
        }),
      ];
  return el(
    "article",
    { class: "box", "data-room": name, "aria-label": roomTitle(room, rooms) },
    el("h3", {}, roomTitle(room, rooms)),
    el("p", {}, gameSummary(room)),
    el("p", { class: "help" }, `${facts.filter(Boolean).join(" · ")}.`),
    el("p", { class: "help" }, seated ? "You have a seat here." : costWords(room, wallet)),
    el("div", { class: "moves" }, ...moves),
  );
}

/**
 * @param {Room} room
 * @param {Room[]} rooms
 */
export function roomTitle({ name, game }, rooms) {
  const alone = rooms.filter((other) => other.game === game).length === 1;
  return alone ? gameName(game) : `${gameName(game)}: ${name}`;
}

/**
 * @param {Room} room
 * @param {Wallet} [wallet]
 */
function costWords(room, wallet) {
  if (!room.options.wallet)
    return `You are given ${count(room.buy_in.default, "chip")} for this table. Your wallet is not touched.`;
  if (!wallet)
    return `You bring up to ${count(room.buy_in.default, "chip")} from your wallet, and what you leave with goes back.`;
  const cost = buyIn(room, wallet) ?? 0;
  if (cost > wallet.balance) return `You need ${count(cost, "chip")} in your wallet to sit here.`;
  return `You bring ${count(cost, "chip")} from your wallet, and what you leave with goes back.`;
}

/**
 * @param {Lobby} lobby
 * @param {Join} join
 */
export function gamesInHand({ rooms, seats }, join) {
  return seats.flatMap(({ room: name }) => {
    if (!name) return [];
    const room = rooms.find((each) => each.name === name);
    const title = room ? roomTitle(room, rooms) : name;
    return el(
      "div",
      { class: "box line" },
      el("p", {}, el("b", {}, "Your game in hand. "), `${title} goes on without you.`),
      button("Return to it", () => join(name, { resume_only: true })),
    );
  });
}

/**
 * @param {Lobby} lobby
 * @param {() => unknown} startAgain
 */
export function walletCard({ rooms, wallet }, startAgain) {
  const heading = el("p", { class: "help" }, "Your wallet");
  if (!wallet) return [heading, el("p", { class: "unopened" }, "It opens when you first play.")];
  const { balance, at_tables } = wallet;
  const paid = rooms.filter(({ options }) => options.wallet);
  const spent = !at_tables && paid.length > 0 && paid.every(({ buy_in }) => buy_in.min > balance);
  return [
    heading,
    el(
      "p",
      {},
      el("b", {}, count(balance, "chip")),
      at_tables > 0 && `, and ${chips(at_tables)} at a table`,
    ),
    spent &&
      el("p", { class: "help" }, "That is too little for a stake. A new guest gets a new wallet."),
    spent && button("Start again as a new guest", startAgain),
  ];
}

/** @param {Schemas["RankedPlayer"][]} leaders Only the visitor's own row has a `player_id`. */
export function leaderboard(leaders) {
  const rows = leaders.map(({ rank, name, player_id, chips: worth }) =>
    el(
      "tr",
      { class: player_id && "mine" },
      el(
        "th",
        { scope: "row" },
        `${rank}. `,
        el("bdi", {}, name ?? "A guest"),
        player_id && " (you)",
      ),
      el("td", {}, chips(worth)),
    ),
  );
  return [
    el("h3", {}, "Leaderboard"),
    el("table", {}, el("tbody", {}, ...rows)),
    el("p", { class: "help" }, "Winnings count once their player has left the table."),
  ];
}
