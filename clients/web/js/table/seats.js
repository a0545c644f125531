// Drawing one seat: who has it, their hands, and each hand's result under it.

import { el, unseen } from "../dom.js";
import { outcomeWords } from "../words/events.js";
import { nameOf } from "../words/names.js";
import { chips, ordinal, signed } from "../words/plain.js";
import { doing } from "../words/prompts.js";
import { cardElement } from "./cards.js";
import { countdown } from "./countdown.js";
import { bankOf, netOf, ownPlace, players } from "./places.js";

/** @type {Record<string, [now: string, afterThisRound: string]>} */
const STATUSES = {
  sitting_out: ["sitting out", "sits out next"],
  cannot_cover: ["too few chips", ""],
  leaving: ["leaving", "leaving"],
};

/**
 * @param {Scene} scene
 * @param {Place} seat
 * @param {boolean} replay
 */
export function seatElement(scene, seat, replay) {
  const turn = scene.waiting_on.find((waiting) => waiting.seat === seat.seat);
  const mine = seat === ownPlace(scene);
  const { name, tag } = nameOf(seat, scene.seats);
  const split = seat.hands.length > 1;
  const turned = scene.turned?.[seat.seat];
  const hands = seat.hands.map((hand, number) =>
    handElement(hand, number, split && turn?.hand === number, resultOf(scene, seat, hand)),
  );
  const away = seat.left || (seat.status !== "in_play" && !seat.in_round);
  const kinds = Object.entries({ seat: true, turn, mine, split, away }).filter(([, is]) => is);
  return el(
    "article",
    {
      class: kinds.map(([kind]) => kind).join(" "),
      "data-seat": seat.seat,
      "aria-label": name + tag,
    },
    el(
      "div",
      { class: "plate" },
      el(
        "p",
        { class: "who" },
        el("bdi", { class: "name", title: name }, name),
        tag && el("span", { class: "tag" }, tag),
      ),
      el(
        "p",
        { class: "purse" },
        ...orderOf(scene, seat),
        seat.seat === scene.banker && el("span", { class: "badge" }, "Banker"),
        mine ? "you · " : seat.bot && "bot · ",
        seat.balance < 0 ? `owes ${chips(-seat.balance)}` : chips(seat.balance),
        el("span", { class: "doing" }, ...stateOf(scene, seat, mine)),
        " ",
        !replay && !mine && turn?.deadline && countdown(turn.deadline),
      ),
    ),
    el("div", { class: "hands" }, ...(turned ? [fan(turned.slice(-3))] : hands)),
  );
}

/** @param {View} view */
export function dealerElement({ dealer }) {
  return el(
    "article",
    { class: "seat", "data-seat": 0, "aria-label": "The dealer" },
    el(
      "div",
      { class: "plate" },
      el("p", { class: "who" }, el("span", { class: "name" }, "Dealer")),
      el("p", { class: "purse" }, el("span", { class: "badge" }, "House")),
    ),
    el("div", { class: "hands" }, dealer && handElement(dealer, 0, false)),
  );
}

/**
 * @param {Scene} scene
 * @param {Place} seat
 */
function orderOf(scene, seat) {
  const dealtIn = players(scene).filter(({ hands }) => hands.length);
  const place = dealtIn.indexOf(seat) + 1;
  if (!place || dealtIn.length < 2) return [];
  return [el("span", { class: "order" }, unseen("plays "), ordinal(place)), " · "];
}

/**
 * @param {Scene} scene
 * @param {Place} seat
 * @param {boolean} mine
 */
function stateOf({ waiting_on, bids, lastResult, round }, seat, mine) {
  const turn = waiting_on.find((waiting) => waiting.seat === seat.seat);
  const bid = bids.find((each) => each.seat === seat.seat);
  const { insurance } = seat;
  const earlier = mine && lastResult?.round !== round && lastResult;
  const states = [
    seat.left ? "has left" : STATUSES[seat.status]?.[Number(seat.in_round)],
    bid && `bids ${chips(bid.amount)}`,
    insurance &&
      (insurance.net === null
        ? `insured for ${chips(insurance.stake)}`
        : `insurance ${signed(insurance.net)}`),
    earlier && `round ${earlier.round}: ${signed(earlier.net)}`,
  ];
  return [
    ...states.map((state) => (state ? el("span", {}, unseen(", "), state) : null)),
    !mine && turn && el("span", { class: "why" }, unseen(", "), doing(turn.kind)),
  ];
}

/**
 * @param {Scene} scene
 * @param {Place} seat
 * @param {HandView} hand
 */
function resultOf(scene, seat, { outcome, net }) {
  if (outcome) return resultElement(net ?? 0, outcomeWords(scene, outcome));
  const banked = seat === bankOf(scene) ? netOf(scene, seat) : undefined;
  return banked === undefined ? undefined : resultElement(banked, "as the bank");
}

/**
 * @param {HandView} hand
 * @param {number} number
 * @param {boolean} playing Whether to pick it out from its seat's other hands.
 * @param {HTMLElement} [result]
 */
function handElement({ cards, total, stake }, number, playing, result) {
  return el(
    "div",
    {
      class: `hand${playing ? " playing" : ""}`,
      "data-hand": number,
      "aria-current": playing && "true",
    },
    fan(cards),
    el(
      "p",
      { class: "marks" },
      total !== null && el("span", { class: "total" }, unseen("total "), String(total)),
      stake !== null && el("span", { class: "stake" }, unseen(" stake "), chips(stake)),
    ),
    result,
  );
}

/**
 * @param {number} net
 * @param {string} why
 */
function resultElement(net, why) {
  const result = !net ? "even" : net > 0 ? "won" : "lost";
  return el(
    "p",
    { class: `result ${result}`, title: why },
    el("b", {}, signed(net)),
    el("span", { class: "why" }, ` ${why}`),
  );
}

/** @param {(string | null)[]} cards */
function fan(cards) {
  return el("div", { class: `fan${cards.length > 4 ? " long" : ""}` }, ...cards.map(cardElement));
}
