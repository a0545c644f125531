// One round, for settling a dispute: as a player saw it, who decided what, and whether it verifies.

import { button, el, fill } from "../../../js/dom.js";
import { VingtunError, verifyProof } from "../../../js/library.js";
import { shareRoundElement } from "../../../js/proof/share.js";
import { outcomeWords } from "../../../js/words/events.js";
import { nameInText } from "../../../js/words/names.js";
import { actionLabel, cardName, chips, count, sentences } from "../../../js/words/plain.js";
import { address, remember } from "../address.js";
import { Grid } from "../parts/grid.js";
import {
  banner,
  empty,
  field,
  gain,
  heading,
  help,
  link,
  pill,
  quoted,
  row,
  select,
  sheet,
  span,
  twoLines,
} from "../parts/layout.js";
import { Loaded } from "../parts/loading.js";
import { exactTime, ZONE } from "../parts/times.js";
import { askToAdjust } from "../players/changes.js";
import { playerLink } from "../players/naming.js";
import { mayAct, read, storedKey, tablePath, vingtun } from "../session.js";
import { tableName } from "./lobby.js";
import { Replay, readSteps } from "./replay.js";

/** @typedef {Schemas["RoundDetail"]} Round */

/** @type {Record<string, string>} */
const SUITS = { C: "♣", D: "♦", H: "♥", S: "♠" };
/** @type {Record<string, string>} */
const MAKERS = {
  seat: "The player",
  bot: "A bot",
  clock: "The clock: out of time",
  table: "The table",
};

/** @type {import("../address.js").Screen} */
export function roundScreen({ ids: [tableId, number], query, signal: screen }) {
  const table = link(address(["tables", tableId]), "Table");
  const [below, controls] = [row(), el("div", { class: "row ends" })];

  const body = new Loaded(screen, async (signal) => {
    /** @type {Round} */
    const round = await read(`${tablePath(tableId)}/rounds/${encodeURIComponent(number)}`, signal);
    const [{ opening, steps }, later] = await Promise.all([
      readSteps(tableId, round, signal),
      read(`${tablePath(tableId)}/rounds`, signal, { after: round.round, limit: 1 }),
    ]);
    const dealtIn = [round.banker, ...round.players.map(({ seat }) => seat)];
    // While a round is in hand, the service shows nobody a player's cards.
    const people = opening.seats.filter(
      (it) => round.ended_at && dealtIn.includes(it.seat) && !it.bot,
    );
    const chosen = () => people.find(({ player_id }) => player_id === viewer.value);
    const viewer = select({ "": "A watcher" });
    viewer.append(
      ...people.map((it) => el("option", { value: it.player_id }, nameInText(it, opening.seats))),
    );
    viewer.value = people.find((it) => it.player_id === query.get("as"))?.player_id ?? "";

    const replay = new Replay(tableId, steps, chosen()?.player_id, signal);
    const [verdict, others] = [el("div", { class: "loaded" }), row()];
    const refund = button("Refund", () => askToRefund(opening, round, chosen()));
    const follow = () => {
      const as = chosen()?.player_id;
      replay.viewer = as;
      replay.show();
      refund.hidden = !as;
      fill(verdict, ...findings(round, opening, chosen()));
      /** @type {(by: number, words: string) => HTMLElement} */
      const beside = (by, words) =>
        link(address(["tables", tableId, "rounds", round.round + by], { as }), words);
      fill(
        others,
        round.round > 1 && beside(-1, "Previous round"),
        later.rounds.length > 0 && beside(1, "Next round"),
      );
    };
    viewer.addEventListener("change", () => {
      remember({ as: viewer.value });
      follow();
    });
    follow();

    fill(table, quoted(tableName(opening)));
    const state =
      round.status !== "finished" && pill(round.ended_at ? "Voided" : "In hand", "warn");
    fill(below, state, span(`${exactTime(round.opened_at)}, ${ZONE} time`), others);
    fill(controls, people.length > 0 && field("As seen by", viewer), mayAct() && refund);
    const proof = new Loaded(signal, (reading) => check(tableId, round, reading));
    const share = shareRoundElement(vingtun, { tableId, round: round.round, token: storedKey() });
    return [
      verdict,
      replay.element,
      el(
        "div",
        { class: "halves" },
        el(
          "div",
          { class: "loaded" },
          sheet("Hands", hands(round, opening)),
          sheet("Proof", share, proof.element),
        ),
        sheet("Decisions", decisions(round, opening)),
      ),
    ];
  });
  return [heading(`Round ${number}`, { above: table, below, controls }), body.element];
}

/** @type {(round: Round, playerId: string) => number} */
const netOf = ({ hands, insurances }, playerId) =>
  [...hands, ...insurances].reduce(
    (sum, it) => sum + (it.player_id === playerId ? (it.net ?? 0) : 0),
    0,
  );

/**
 * What the round was to one player, in a line. A move made for them is the usual grievance.
 * @param {Round} round
 * @param {View} view
 * @param {SeatView | undefined} player
 */
function findings(round, { seats }, player) {
  if (!player) return [];
  const net = netOf(round, player.player_id);
  // With `auto_cut` the table cuts for everyone, and nobody expects otherwise.
  const own = round.decisions.filter(
    (it) => it.player_id === player.player_id && !(it.action === "cut" && it.maker === "table"),
  );
  const late = own.filter(({ maker }) => maker === "clock").length;
  const words = sentences(
    net ? ` ${net > 0 ? "won" : "lost"} ${chips(Math.abs(net))}.` : " neither won nor lost.",
    late > 0 && `They ran out of time, and the clock made ${count(late, "decision")} for them.`,
    own.length > 0 &&
      own.every(({ maker }) => maker === "seat") &&
      "Every decision came from their seat.",
  );
  const name = link(address(["players", player.player_id]), nameInText(player, seats));
  return [banner(late ? "warn" : "plain", span(name, words))];
}

/**
 * @param {View} view
 * @param {Round} round
 * @param {SeatView | undefined} player
 */
function askToRefund({ id: tableId, options }, round, player) {
  if (!player) return;
  const lost = -netOf(round, player.player_id);
  askToAdjust(player, {
    amount: lost > 0 ? lost : undefined,
    note: `Round ${round.round} at ${tableId}`,
    caution:
      !options.wallet && "This table's chips did not come from wallets, but a refund goes to one.",
    // So that a round is refunded once, even by two operators.
    reference: `refund:${tableId}:${round.round}`,
  });
}

/**
 * @param {string} tableId
 * @param {Round} round
 * @param {AbortSignal} signal
 */
async function check(tableId, { round }, signal) {
  try {
    const { proof } = await vingtun.proof(tableId, round, storedKey(), { attempts: 1, signal });
    if (!isSecureContext)
      return [help("This page came over plain HTTP, so it cannot check a proof.")];
    const { verdict, summary, caveats } = await verifyProof(proof);
    return [
      banner(verdict === "sound" ? "good" : "bad", summary),
      ...caveats.map((it) => help(it)),
    ];
  } catch (error) {
    if (error instanceof VingtunError && error.status === 409) return [help(error.detail)];
    throw error;
  }
}

/** @type {(view: View, record: { seat: number, player_id: string }) => SeatView | undefined} */
const seatOf = ({ seats }, record) => seats.find(({ player_id }) => player_id === record.player_id);

/** @type {(view: View, record: { seat: number, player_id: string }) => string} */
function nameAt(view, record) {
  const seat = seatOf(view, record);
  return seat ? nameInText(seat, view.seats) : record.seat ? record.player_id : "The dealer";
}

/**
 * @param {Round} round
 * @param {View} view
 */
function hands(round, view) {
  /** @param {Schemas["RoundHand"]} hand */
  const holder = (hand) => {
    const seat = seatOf(view, hand);
    return seat && !seat.bot ? playerLink(seat) : nameAt(view, hand);
  };
  /** @param {string | null} card */
  const face = (card) =>
    el(
      "span",
      { role: "img", "aria-label": cardName(card) },
      card ? `${card[0].replace("T", "10")}${SUITS[card[1]]} ` : "? ",
    );
  /** @type {import("../parts/grid.js").Column<Schemas["RoundHand"]>[]} */
  const columns = [
    ["Player", holder],
    [
      "Cards",
      (it) =>
        twoLines(
          span(...it.cards.map(face)),
          [it.total, it.outcome && outcomeWords(view, it.outcome)].filter(Boolean).join(": "),
        ),
    ],
    ["Stake", (it) => it.stake !== null && chips(it.stake), "figure"],
    ["Result", (it) => it.net !== null && gain(it.net), "figure"],
  ];
  const insured = round.insurances.map((it) =>
    help(`${nameAt(view, it)} insured for ${chips(it.stake)}. `, it.net !== null && gain(it.net)),
  );
  if (!round.hands.length) return empty("No cards were dealt.");
  return el("div", {}, new Grid("Hands", columns, round.hands).element, ...insured);
}

/**
 * @param {Round} round
 * @param {View} view
 */
function decisions(round, view) {
  if (!round.decisions.length) return empty("Nothing was decided.");
  /** @type {import("../parts/grid.js").Column<Schemas["RoundDecision"]>[]} */
  const columns = [
    ["Player", (it) => nameAt(view, it)],
    ["Move", (it) => sentences(actionLabel(it.action), it.amount && chips(it.amount))],
    ["Made by", (it) => (it.maker === "clock" ? pill(MAKERS.clock, "warn") : MAKERS[it.maker])],
    ["At", (it) => new Date(it.at).toLocaleTimeString()],
  ];
  return new Grid("Decisions", columns, round.decisions).element;
}
