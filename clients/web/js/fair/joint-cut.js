// The client's part of a joint cut. A view is not signed, so before each answer it is checked
// against the signed events; a stake carries a pledge; and a share is opened only once the house
// is bound to its shuffle.

import { randomHex } from "../hex.js";
import { atEvent, must } from "../proof/faults.js";
import { decisionIn } from "../proof/forms.js";
import { Hands } from "../proof/hands.js";
import { pledgeOf } from "../proof/hashes.js";
import { OwnMoves } from "../proof/moves.js";
import { Packs } from "../proof/packs.js";
import { Shares } from "../proof/shares.js";
import { Screen, sightOf } from "../proof/sights.js";
import { REACH } from "./witness.js";

/** @typedef {import("../proof/moves.js").Move} Move */

/** @param {PromptView | null | undefined} prompt */
export function asksForShare(prompt) {
  return prompt?.actions.some(({ type, min }) => type === "cut" && !min) ?? false;
}

/**
 * An answer with its pledge or its share added. Throws a Fault if it is not safe to send.
 * @param {import("./witness.js").Witness} witness
 * @param {View} view
 * @param {Action & { prompt_id: number }} action
 * @param {Move[]} moves The player's earlier ones.
 * @returns {Promise<Pick<Move, "action" | "prompt" | "share">>}
 */
export async function checkedAnswer(witness, view, action, moves) {
  const from = action.type === "stake" ? lastPledged(moves, action.prompt_id) : action.prompt_id;
  const events = await witness.signedEvents(view, from);
  const opened = openPrompt(events, view, action.prompt_id);
  const { seat } = opened.data;
  const shares = await followRounds(events, view);
  checkOffers(opened.data, view);
  checkTotals(view);
  await checkOwnMoves(
    witness,
    events.filter(({ round }) => round === opened.round),
    seat,
    moves,
  );
  if (action.type === "stake") {
    const share = randomHex(16);
    const pledge = await pledgeOf(opened, seat, share);
    return { action: { ...action, pledge }, prompt: opened.hash, share };
  }
  if (!asksForShare(view.you?.prompt)) return { action, prompt: opened.hash };
  return { action: { ...action, entropy: shareFor(opened, shares, moves) }, prompt: opened.hash };
}

/**
 * The prompt of the last stake that had a pledge, whose round is checked before the next.
 * @param {Move[]} moves
 * @param {number} promptId
 */
function lastPledged(moves, promptId) {
  const last = moves.findLast(({ share }) => share)?.action.prompt_id ?? promptId;
  return last < promptId && promptId - last <= REACH ? last : promptId;
}

/**
 * @param {LogEvent[]} events
 * @param {View} view
 * @param {number} promptId
 */
function openPrompt(events, { you, round }, promptId) {
  const opened = events.find(({ seq }) => seq === promptId);
  const complaint = "The log does not have the prompt that you were shown.";
  must(opened?.type === "prompt_opened" && opened.round === round, complaint);
  const { seat, kind, hand = null } = opened.data;
  must(seat === you?.seat && kind === you.prompt?.kind && hand === you.prompt.hand, complaint);
  const later = events.filter(({ seq }) => seq > promptId);
  /** @param {LogEvent} event */
  const closes = (event) =>
    event.round !== round ||
    (event.type === "prompt_withdrawn" ? event.data : decisionIn(event))?.seat === seat;
  must(!later.some(closes), complaint);
  return opened;
}

/**
 * Otherwise the house could leave a winning double, or insurance, out of the view.
 * @param {Schemas["PromptOpenedData"]} prompt
 * @param {View} view
 */
function checkOffers({ kind, offers }, { you }) {
  if (kind !== "hand" && kind !== "insurance") return;
  const due = kind === "hand" ? offers : ["insure", "pass"];
  const shown = you?.prompt?.actions.map(({ type }) => type);
  must(String(shown) === String(due), "The choices that you were shown are not the log's.");
}

/** @param {View} view Its cards have been checked, but no event holds a total. */
function checkTotals({ seats, dealer }) {
  for (const { cards, total } of [...seats.flatMap(({ hands }) => hands), dealer ?? []].flat()) {
    const pips = cards.map((card) => "A23456789".indexOf(card?.[0] ?? "T") + 1 || 10);
    const hard = pips.reduce((sum, each) => sum + each, 0);
    const best = pips.includes(1) && hard <= 11 ? hard + 10 : hard;
    must(total === null || total === best, "A total that you were shown is not that of its cards.");
  }
}

/**
 * Check each round's shares, seed and cards, and that the view shows the cards of the last.
 * @param {LogEvent[]} events
 * @param {View} view
 */
async function followRounds(events, view) {
  const [shares, packs, hands] = [new Shares(view.options), new Packs(view.options), new Hands()];
  for (const event of events) {
    await atEvent(event.seq, async () => {
      for (const follower of [shares, packs, hands]) await follower.follow(event);
    });
  }
  await atEvent(view.seq, () => new Screen(hands).compare(sightOf(view)));
  return shares;
}

/**
 * A move from another device is the player's own, so one that was not sent from here only warns.
 * @param {import("./witness.js").Witness} witness
 * @param {LogEvent[]} events Of one round.
 * @param {number} seat
 * @param {Move[]} moves
 */
async function checkOwnMoves(witness, events, seat, moves) {
  // After a failover, which has had its own warning, a prompt's id may come round again.
  const current = moves.filter(({ action, prompt, seq }) =>
    prompt ? prompt === witness.hashAt(action.prompt_id ?? 0) : seq >= events[0].seq,
  );
  const own = new OwnMoves(current, 0);
  for (const event of events)
    await atEvent(event.seq, () => own.follow(event, (it) => it === seat));
  if (own.unsent.length)
    witness.alarm.warn("The log has a move of yours that this browser did not send. See Verify.");
}

/**
 * @param {LogEvent & { data: { seat: number, kind: string } }} opened
 * @param {Shares} shares
 * @param {Move[]} moves
 */
function shareFor(opened, { pledges, committed }, moves) {
  const pledge = pledges.get(opened.data.seat);
  const share = pledge && moves.find(({ action }) => action.pledge === pledge)?.share;
  must(share, "The log has no pledge that this browser made for this round.");
  must(committed && opened.data.kind === "cut", "The server has not committed to its shuffle.");
  // The prompt's hash covers the commitment only if it comes after it.
  must(committed.seq < opened.seq, "The server has not committed to its shuffle.");
  const spent = moves.some(
    ({ action, prompt }) => action.entropy === share && prompt !== opened.hash,
  );
  must(!spent, "Your share has already been opened, for another shuffle.");
  return share;
}
