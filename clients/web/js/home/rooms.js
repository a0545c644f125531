// The ways to a table: each room's card, a friend's invitation, and a game in hand.

import { button, el } from "../dom.js";
import { tableFacts } from "../words/house-rules.js";
import { count } from "../words/plain.js";
import { gameName, gameSummary } from "../words/rules.js";
import { breakWords, dateWords } from "../words/troubles.js";
import { gameArt } from "./art.js";
import { onBreakUntil } from "./guest.js";
import { buyIn } from "./joining.js";

/** @typedef {import("./lobby.js").Lobby} Lobby */
/** @typedef {import("./joining.js").Terms} Terms */

/** @typedef {Record<"play" | "host" | "resume" | "accept", (room: string) => unknown>} Ways */

/**
 * @param {Room} room
 * @param {Lobby} lobby
 * @param {Ways} ways
 */
export function roomCard(room, lobby, ways) {
  const { name, open, players } = room;
  const [title, seated] = [roomTitle(room, lobby.rooms), isSeated(name, lobby)];
  const disabled = !maySit(room, lobby);
  // Under an invitation, the one gold button is the one that leads to the friend.
  const [play, dress] = lobby.invited ? ["Play with strangers", "second"] : ["Play", ""];
  const moves = seated
    ? [button("Back to your seat", () => ways.resume(name), { class: dress })]
    : [
        button(play, () => ways.play(name), { disabled, class: dress }),
        !lobby.invited &&
          button("Play with friends", () => ways.host(name), { disabled, class: "second" }),
      ];
  const company = players ? `${count(players, "player")} here now` : "Open";
  const closed = "This game is closed for now. Come back later.";
  return el(
    "article",
    { class: !open && "closed", "data-room": name, "data-game": room.game, "aria-label": title },
    gameArt(room.game),
    el("p", { class: "company" }, open ? company : "Closed"),
    el("h3", {}, title),
    el("p", { class: "summary" }, gameSummary(room)),
    facts(room),
    el(
      "p",
      { class: "help" },
      !open ? closed : seated ? "You have a seat here." : costWords(room, lobby),
    ),
    (open || seated) && el("div", { class: "moves" }, ...moves),
  );
}

/**
 * @param {import("../links.js").Invitation} invitation
 * @param {Lobby} lobby
 * @param {Ways} ways
 */
export function invitationCard({ room: name, tableId }, lobby, ways) {
  const { invited: table, rooms, me } = lobby;
  if (me?.seats.some(({ table_id }) => table_id === tableId)) return;
  const room = rooms.find((each) => each.name === name);
  if (room && !room.open)
    return news("Your friend's game is closed for now.", "Ask for a new link when it opens.");
  if (!table || !room)
    return news("Your friend's table has ended.", "Ask for a new link, or choose a game below.");
  const bar = isSeated(name, lobby)
    ? "You have a seat at another table of this game. Go back and leave that one first."
    : !table.free_seats && "The table is full. You can join as soon as someone leaves.";
  const disabled = Boolean(bar) || !maySit(table, lobby);
  return el(
    "div",
    { class: "call invitation" },
    el(
      "div",
      {},
      el("h3", {}, "A friend invites you"),
      el(
        "p",
        {},
        `${roomTitle(room, rooms)}, with ${count(table.players, "player")} at the table.`,
      ),
      facts(table),
      el("p", { class: "help" }, bar || costWords(table, lobby)),
    ),
    button("Join your friend", () => ways.accept(name), { disabled }),
  );
}

/**
 * @param {Lobby} lobby
 * @param {Ways} ways
 */
export function gamesInHand({ rooms, me }, ways) {
  return (me?.seats ?? []).flatMap(({ room: name }) => {
    if (!name) return [];
    const room = rooms.find((each) => each.name === name);
    const where = room ? `${roomTitle(room, rooms)} is keeping` : "A table is keeping";
    return el(
      "div",
      { class: "call" },
      el("div", {}, el("h3", {}, "Your game in hand"), el("p", {}, `${where} your seat for now.`)),
      button("Return to it", () => ways.resume(name)),
    );
  });
}

/** @param {Lobby} lobby */
export function breakCard({ me }) {
  const until = onBreakUntil(me?.limits);
  return until && news(breakWords(dateWords(until)), "Your wallet and your past rounds are kept.");
}

/**
 * @param {string} heading
 * @param {string} help
 */
function news(heading, help) {
  return el("div", { class: "call news" }, el("p", {}, el("b", {}, heading), ` ${help}`));
}

/** @param {Terms} terms */
function facts(terms) {
  return el("ul", { class: "facts" }, ...tableFacts(terms).map((fact) => el("li", {}, fact)));
}

/**
 * @param {Room} room
 * @param {Room[]} rooms
 */
function roomTitle({ name, game }, rooms) {
  const alone = rooms.filter((other) => other.game === game).length === 1;
  return alone ? gameName(game) : `${gameName(game)}: ${name}`;
}

/**
 * @param {string} name
 * @param {Lobby} lobby
 */
function isSeated(name, { me }) {
  return Boolean(me?.seats.some(({ room }) => room === name));
}

/**
 * @param {Terms} terms
 * @param {Lobby} lobby
 */
function maySit(terms, { wallet, me }) {
  return !onBreakUntil(me?.limits) && !(wallet && (buyIn(terms, wallet) ?? 0) > wallet.balance);
}

/**
 * @param {Terms} terms
 * @param {Lobby} lobby
 */
function costWords(terms, { wallet, me }) {
  const usual = count(terms.buy_in.default, "chip");
  if (!terms.options.wallet)
    return `You are given ${usual} for this table. Your wallet is not touched.`;
  const back = "from your wallet, and what you leave with goes back.";
  if (!wallet) return `You bring up to ${usual} ${back}`;
  const cost = count(buyIn(terms, wallet) ?? 0, "chip");
  if (terms.buy_in.min > wallet.balance) return `You need ${cost} in your wallet to sit here.`;
  if (typeof me?.limits.daily_loss_limit === "number")
    return `You bring ${cost} from your wallet, or what your loss limit allows.`;
  return `You bring ${cost} ${back}`;
}
