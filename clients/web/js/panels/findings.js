// What Verify found, in words.

import { el } from "../dom.js";
import { HOST_CAN_KNOW, keyId } from "../words/fairness.js";
import { count, sentences, signed } from "../words/plain.js";
import { folded, list } from "./lists.js";
import { markLines } from "./marks.js";

/** @typedef {NonNullable<LogReport["counts"]>} Counts */

const KEEP = "Save the log and your receipts, and keep this browser's data as evidence.";

// Every honest table has these, and most have them in nearly every round.
const ROUTINE = ["no_own_entropy", "unfinished", "default"];

/**
 * @param {LogReport} report
 * @param {import("../library.js").Evidence | null} cheating What was caught during play.
 * @param {SeatView[]} seats
 */
export function tellFindings(report, cheating, seats) {
  const caught = cheating
    ? [
        el("h3", { class: "down" }, "This browser caught the server out"),
        el("p", {}, `${cheating.detail} ${KEEP}`),
      ]
    : [];
  const { counts, luck } = report;
  if (!counts) return [...caught, ...failure(report)];
  const clear = !cheating && !luck?.beyond_luck;
  return [
    ...caught,
    el("h3", { class: clear && "up" }, `No fault found${clear ? "" : " in the log itself"}`),
    el("p", {}, gist(report, counts)),
    ...protection(report),
    marks(report, seats),
    folded("Checked", false, list(checked(report, counts))),
    folded("Not checked", report.signature === "none", list(unchecked(report, counts))),
  ];
}

/** @param {LogReport} report */
function failure({ verdict, summary, fault }) {
  const detail = el("p", {}, fault?.detail);
  if (verdict === "unreadable") return [el("h3", {}, summary.split(". ")[0]), detail];
  if (fault?.check !== "fork" && fault?.check !== "receipt")
    return [el("h3", { class: "down" }, "This log is not sound"), detail, el("p", {}, KEEP)];
  const why = "A server's failover can do that, and so can a dishonest house.";
  return [
    el("h3", { class: "down" }, "History was lost or changed"),
    detail,
    el("p", {}, `${why} This browser cannot tell which. ${KEEP}`),
  ];
}

/** @param {LogReport} report */
function protection({ rounds_played, protected: safe, marked, luck, options }) {
  if (!options?.joint_cut || !rounds_played || !safe || !marked || !luck) return [];
  const meaning = "A round is protected if it had your share in its cut, and has no mark.";
  return [
    el("h3", {}, `${safe.rounds} of your ${count(rounds_played, "round")} protected`),
    el("p", {}, meaning),
    safe.rounds + marked.rounds > 0 && resultsTable({ Protected: safe, Marked: marked }),
    luck.withheld > 0 && el("p", { class: luck.beyond_luck && "down" }, luckWords(luck)),
  ];
}

/** @param {Record<string, Required<Schemas["RoundResults"]>>} groups */
function resultsTable(groups) {
  const headings = ["Your rounds", "Played", "Won", "Lost", "Net"];
  const rows = Object.entries(groups).map(([name, { rounds, wins, losses, net }]) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, name),
      ...[rounds, wins, losses].map((figure) => el("td", {}, String(figure))),
      el("td", { class: net > 0 ? "up" : net < 0 && "down" }, signed(net)),
    ),
  );
  const head = el("tr", {}, ...headings.map((text) => el("th", { scope: "col" }, text)));
  return el("table", {}, el("thead", {}, head), el("tbody", {}, ...rows));
}

/** @param {Required<Schemas["Luck"]>} luck */
function luckWords({ withheld, withheld_lost, others, others_lost, beyond_luck }) {
  const figures = `You lost ${withheld_lost} of the ${count(withheld, "round")} in which another seat withheld its share, and ${others_lost} of the other ${others}.`;
  return beyond_luck
    ? `${figures} That gap is beyond luck. Leave this table.`
    : `${figures} Luck could explain that.`;
}

/**
 * @param {LogReport} report
 * @param {SeatView[]} seats
 */
function marks(report, seats) {
  const { marks, mark_players, player_id, options } = report;
  if (!marks?.count)
    return el("p", {}, "No marks: the server settled nothing in a player's place.");
  const more = marks.count - marks.first.length;
  const meaning = `A mark is a place where the server's word settled something${player_id ? " that could have touched you" : ""}. Honest tables have some.`;
  const elsewhere =
    "This browser cannot know who made a move that it did not sign. It was you if you played on another device, or before this browser's data was cleared.";
  const worthALook = marks.first.some(
    ({ kind }, index) =>
      !ROUTINE.includes(kind) || (kind === "default" && mark_players[index] === player_id),
  );
  // At a joint cut each mark costs a round its protection, so none is routine.
  const open = worthALook || Boolean(options?.joint_cut);
  return folded(
    open ? count(marks.count, "mark") : "Where the server's word was taken",
    open,
    el("p", {}, meaning),
    marks.first.some(({ kind }) => kind === "other_key") && el("p", {}, elsewhere),
    list([...markLines(report, seats), more > 0 && `And ${count(more, "more mark")}.`]),
  );
}

/**
 * What the verdict rests on, in a sentence or two.
 * @param {LogReport} report
 * @param {Counts} counts
 */
function gist({ rounds, options, game }, { sealed_shuffles, stacked_shuffles }) {
  return sentences(
    rounds
      ? "The cards were dealt by the rules, and every result and payment follows from them."
      : "No round has been played yet.",
    sealed_shuffles && "The order of the pack in use can be checked only once it is retired.",
    stacked_shuffles && "This sandbox table stacked its cards.",
    !options?.joint_cut &&
      `At this table you trust ${game === "rotating_bank" ? "the host" : "the house"} not to use what the server knows of the cards.`,
  );
}

/**
 * @param {LogReport} report
 * @param {Counts} counts
 */
function checked({ events, signing_key, receipts_matched }, counts) {
  const { revealed_shuffles: revealed, joint_cuts, cards, own_cuts, signed_moves } = counts;
  return [
    `The hash chain of ${count(events, "event")} is unbroken.`,
    signing_key &&
      `It is signed with the key ${keyId(signing_key)}, which this browser had pinned.`,
    revealed && `${count(revealed, "shuffle")} matched the commitment made before the cut.`,
    joint_cuts &&
      `${count(joint_cuts, "joint cut")} mixed every share that was opened, as pledged.`,
    cards && `${count(cards, "card")} came in the order that the shuffles give.`,
    "Each card went to the hand that was due it, and the bank drew by the rules.",
    "Each result follows from the cards, and every chip that moved was due.",
    own_cuts && `The log has ${count(own_cuts, "cut")} with a random number from your seat.`,
    signed_moves && `${count(signed_moves, "move")} had the signature of the seat's key.`,
    receipts_matched &&
      `The log has ${count(receipts_matched, "receipt")} that this browser kept during play.`,
  ];
}

/**
 * @param {LogReport} report
 * @param {Counts} counts
 */
function unchecked({ signature, options, player_id, game }, counts) {
  const { sealed_shuffles: sealed, stacked_shuffles: stacked } = counts;
  // At a joint cut the marks say which of a player's rounds lacked their share.
  const uncut = counts.revealed_shuffles + sealed - counts.own_cuts;
  const others = options?.joint_cut && player_id ? 0 : uncut;
  return [
    signature === "none" && "The signatures. This browser has no Ed25519, which they need.",
    player_id &&
      !options?.signed_moves &&
      "That the moves logged as yours are the ones that you made. This table does not have moves signed.",
    sealed && `The order of ${count(sealed, "shuffle")} whose seed is still sealed.`,
    others &&
      `That the server could not choose the order of ${count(others, "shuffle")} that you did not cut.`,
    stacked &&
      `That the cards were random: this sandbox table stacked ${count(stacked, "shuffle")}.`,
    "That everyone was asked all that they should have been, and that the bank and the pack changed when they should. The command for a saved log checks those too.",
    !options?.joint_cut &&
      "That the house could not steer a round. Only a casino table with a joint cut protects against that.",
    "That nobody who runs the server looked at the cards, or altered this page.",
    game === "rotating_bank" && HOST_CAN_KNOW,
  ];
}
