// What a player is asked, and what they are waiting for.

import { outcomeWords } from "./events.js";
import { seatName } from "./names.js";
import { actionLabel, cardName, chips, count, gainWords, sentences, spelled } from "./plain.js";
import { bonusWords, isCasino, naturalPays, roundIsComing } from "./rules.js";

/** @type {Record<string, [doing: string, heading: string, help: string]>} */
const PROMPTS = {
  cut: [
    "to cut",
    "Cut the pack",
    "The shuffle is locked in. Your cut adds a random number from this browser.",
  ],
  deal: ["to deal", "You hold the bank", "You play against each of the others in turn."],
  stake: ["to stake", "Place your stake", ""],
  double: [
    "to double or pass",
    "Double the stakes?",
    "If you double, each player wins or loses twice as much, and may double again.",
  ],
  redouble: [
    "to redouble or pass",
    "The banker doubled. Redouble?",
    "Your stake has been doubled. If you like your card, you may double it once more.",
  ],
  hand: ["to play", "Your turn", ""],
  bid: [
    "to bid",
    "The bank is for sale",
    "Offer chips to become the banker. You pay only if your bid is accepted.",
  ],
  accept_bid: ["to pick a bid", "Sell the bank?", "Take a bid and hand the bank over, or keep it."],
  insurance: [
    "to insure or pass",
    "Insurance?",
    "The dealer shows an ace. Insurance costs half your stake, and pays 2 to 1 if the dealer has a natural.",
  ],
};

/** @type {Record<string, string>} */
const HINTS = {
  sell_bank: "Your natural won you the bank. You may hear bids for it first, and still keep it.",
  double_down: "Double down: twice the stake, and one more card.",
  split: "Split: two hands, each with this stake.",
  surrender: "Surrender: lose half.",
};

/** @type {Record<string, string>} Added at a table with `round_down`. */
const ROUNDING = {
  stake: "Any fraction of a chip goes to the house.",
  insure: "Half of an odd stake is rounded down.",
  surrender: "Half of an odd stake is rounded up.",
};

const SHARE = {
  heading: "Opening your share of the cut",
  help: "The server has locked in its shuffle. The browser in which you staked checks that, and then sends the random number that it pledged.",
};

const MID_HAND_CUT = {
  heading: "The pack ran out: cut the new one",
  help: "The cards that are in no hand have been shuffled. Every hand stays as it is, and play goes on after your cut.",
};

/** @type {Record<string, string>} */
const PHASES = {
  finding_banker: "Cards go face up to each seat in turn. The jack of spades wins the bank.",
  selling_bank: "The bank is for sale.",
  first_card: "One card each, face down.",
  staking: "Stakes, please.",
  doubling: "The banker may double every stake.",
  redoubling: "The stakes are doubled. Each player may redouble.",
  insuring: "The dealer shows an ace, and offers insurance.",
  drawing: "The players draw.",
  banker_drawing: "The bank draws.",
};

/** @param {string} kind */
export const doing = (kind) => PROMPTS[kind]?.[0] ?? "to decide";

/**
 * @param {View} view
 * @param {PromptView} prompt
 */
export function promptWords(view, { kind, actions, hand }) {
  if (kind === "cut" && cardsAreOut(view)) return MID_HAND_CUT;
  const [, heading, basics] = PROMPTS[kind] ?? ["", spelled(kind), ""];
  const rounding = view.options.round_down ? ROUNDING : {};
  const hints = actions.flatMap(({ type }) => [HINTS[type], rounding[type]]);
  const [first] = actions;
  // These words are there before the cards have landed, so they say what the player holds.
  const held = view.seats.find(({ seat }) => seat === view.you?.seat)?.hands[hand ?? 0];
  const card = ["stake", "double", "redouble"].includes(kind) && held?.cards[0];
  const help = sentences(
    card && `You hold the ${cardName(card)}.`,
    basics,
    first.type === "stake" && stakeWords(view, first),
    kind === "hand" && handWords(view, actions),
    ...hints,
  );
  const total = kind === "hand" && held?.total;
  return { heading: total ? `${heading}: ${held.soft ? "soft " : ""}${total}` : heading, help };
}

/**
 * @param {View} view
 * @param {Offer} offer
 */
function stakeWords(view, { max, step }) {
  const whose = isCasino(view) ? "you" : "you, or your share of the bank,";
  const lowered = max && max < view.options.max_stake;
  return sentences(
    `A natural ${naturalPays(view)}.`,
    step && step > 1 && stepWords(step),
    lowered && `${chips(max)} is the most that ${whose} can cover.`,
  );
}

/** @param {number} step */
export const stepWords = (step) => `Stakes go in steps of ${step}, so that every payout is whole.`;

/**
 * @param {View} view
 * @param {Offer[]} actions
 */
function handWords(view, actions) {
  if (!actions.some(({ type }) => type === "hit"))
    return isCasino(view)
      ? "This hand may take no more cards."
      : "You can only stand. You are still asked, so that nobody can guess your hidden card.";
  // With more to choose from, a phone has no room for the basics.
  const basics = actions.length < 4 && "Pictures count 10, and an ace 1 or 11. Over 21 loses.";
  return sentences("Hit for a card, or stand.", basics, roleWords(view));
}

/** @param {View} view */
function roleWords(view) {
  if (isCasino(view)) return "";
  if (view.banker === view.you?.seat) return "As the banker, you win ties.";
  return bonusWords(view) && "Five cards or three sevens earn a bonus.";
}

/** @param {string} kind Of a prompt that is open, and that the player need not answer. */
export function answeredWords(kind) {
  return kind === "cut" ? SHARE : { heading: "Your move is on its way" };
}

/** @param {Action} action One that was sent, and that the server has not taken. */
export function repeatWords({ type, amount, position }) {
  const detail = amount ? ` ${chips(amount)}` : position ? ` at ${position}` : "";
  return {
    heading: "The server has not taken your move",
    label: `Send again: ${actionLabel(type)}${detail}`,
    help: "Only the same answer can be sent again, or the server could refuse until it liked one.",
  };
}

/**
 * For a seat that has nothing to decide.
 * @param {View} view
 * @param {SeatView} own
 * @param {Scene} scene
 * @returns {{ heading: string, help?: string }}
 */
export function waitingWords(view, own, { missedRound, lastResult }) {
  const heading = nextUp(view);
  if (own.status === "leaving")
    return {
      heading: own.in_round ? heading : "You are leaving",
      help: "You will leave when this round ends.",
    };
  if (own.status === "sitting_out" && own.in_round)
    return { heading, help: "You are still in this round, and will sit out from the next." };
  const result = lastResult?.round === view.round && resultWords(view, own, lastResult);
  const closing = view.status === "closing" && "The table closes when this round ends.";
  const newcomer =
    !own.in_round && view.seats.some((seat) => seat.in_round) && "You play from the next round.";
  if (own.in_round || own.status === "in_play")
    return { heading, help: sentences(newcomer, result, closing) };
  const wait = view.options.unseat_after_seconds;
  const unseating =
    wait && `After ${duration(wait)} out of play, you lose the seat and keep the chips.`;
  if (own.status === "cannot_cover") {
    const sums = `You ${own.balance < 0 ? "owe" : "have"} ${count(Math.abs(own.balance), "chip")}, and the least stake is ${chips(view.options.min_stake)}.`;
    return { heading: "You have too few chips to stake", help: sentences(sums, unseating) };
  }
  const why = missedRound && "You ran out of time for a whole round, so the table sat you out.";
  return { heading: "You are sitting out", help: sentences(why, unseating) };
}

/**
 * @param {View} view
 * @param {SeatView} own
 * @param {NonNullable<Scene["lastResult"]>} last
 */
function resultWords(view, own, { round, net, results }) {
  const outcomes = results.find(({ player_id }) => player_id === own.player_id)?.outcomes ?? [];
  const why = [...new Set(outcomes)].map((outcome) => outcomeWords(view, outcome)).join("; ");
  return `Round ${round}: ${gainWords(net)}${why ? ` (${why})` : " as the bank"}.`;
}

/** @param {View} view */
export function nextUp(view) {
  const [turn, ...more] = view.waiting_on;
  if (roundIsComing(view)) return "The next round is about to begin";
  const others = more.length ? ` and ${count(more.length, "other")}` : "";
  if (turn) return `Waiting for ${seatName(view, turn.seat)}${others} ${doing(turn.kind)}`;
  if (view.status === "paused") return "The table is paused";
  const mayStart = view.you?.actions.some(({ type }) => type === "start");
  return mayStart ? "Ready when you are" : "Waiting for another player";
}

/** @param {number | null} left In a match, counting the round in hand. */
export function roundsLeft(left) {
  if (left === 0) return "match over";
  return (
    left && (left === 1 ? "last round of the match" : `${count(left, "round")} left in the match`)
  );
}

/** @param {View} view What is going on, for the middle of the table. */
export function situation(view) {
  if (view.rounds_left === 0) return "The match is over.";
  if (view.status === "closed") return "This table is closed.";
  // A room starts its own tables, and nobody can start one that is paused.
  if (view.phase === "waiting" && !view.room && view.status !== "paused")
    return "Waiting for someone to start the game.";
  if (view.waiting_on[0]?.kind === "cut" && cardsAreOut(view))
    return "The pack ran out. The cards in no hand are shuffled, and must be cut.";
  if (view.waiting_on[0]?.kind === "cut" && view.phase !== "finding_banker")
    return "The cards are shuffled, and must be cut.";
  if (PHASES[view.phase]) return PHASES[view.phase];
  if (view.status === "paused") return "The table is paused.";
  if (view.status === "waiting") return "Waiting for players.";
  if (view.phase !== "between_rounds") return "Dealing.";
  return view.round ? `Round ${view.round} is over.` : "The bank is found.";
}

/** @param {View} view */
function cardsAreOut({ seats }) {
  return seats.some(({ in_round, hands }) => in_round && hands[0]?.cards.length);
}

/** @param {number} seconds */
function duration(seconds) {
  return seconds < 120 ? count(seconds, "second") : count(Math.round(seconds / 60), "minute");
}
