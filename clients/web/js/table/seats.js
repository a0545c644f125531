// Drawing one seat: the plate with its name and balance, its betting spot, its hands and its result.

import { abridged, el, styled, unseen } from "../dom.js";
import { briefOutcome, outcomeWords } from "../words/events.js";
import { plateName } from "../words/names.js";
import { briefChips, chips, ordinal, signed } from "../words/plain.js";
import { doing } from "../words/prompts.js";
import { fan } from "./cards.js";
import { bankMarker, draft, pile } from "./chips.js";
import { countdown } from "./countdown.js";
import { bankOf, netOf, ownPlace, players } from "./places.js";

/** @type {Record<string, [now: string, afterThisRound: string]>} */
const STATUSES = {
  sitting_out: ["sitting out", "sits out next"],
  cannot_cover: ["too few chips", ""],
  leaving: ["leaving", "leaving"],
};
const SHINING = ["natural", "card_bonus", "three_sevens"];

/**
 * @param {Scene} scene
 * @param {Place} seat
 * @param {"own" | "side" | "far"} edge Of the table. A watcher's own edge has somebody else.
 * @param {boolean} replay
 */
export function seatElement(scene, seat, edge, replay) {
  const turn = scene.waiting_on.find((waiting) => waiting.seat === seat.seat);
  const mine = seat === ownPlace(scene);
  const { name, head, tail, tag } = plateName(seat, scene.seats);
  const split = seat.hands.length > 1;
  const turned = scene.turned?.[seat.seat];
  const results = seat.hands.map((hand) => resultOf(scene, seat, hand));
  const hands = seat.hands.map((hand, number) =>
    split
      ? handElement(hand, number, turn?.hand === number, results[number] ?? stakeElement(hand))
      : handElement(hand, number),
  );
  const away = seat.left || (seat.status !== "in_play" && !seat.in_round);
  const banker = seat.seat === scene.banker;
  const many = seat.hands.length > 2;
  const kinds = Object.entries({ seat: true, [edge]: true, turn, mine, split, many, away, banker });
  const state = stateOf(scene, seat);
  // The viewer's clock is in the panel, and does for all who are asked along with them.
  const asked = scene.waiting_on.some((waiting) => waiting.seat === ownPlace(scene)?.seat);
  const clock = !replay && !asked && turn?.deadline && countdown(turn.deadline);
  return el(
    "article",
    {
      class: kinds.flatMap(([kind, is]) => (is ? kind : [])).join(" "),
      "data-seat": seat.seat,
      "aria-label": name + tag,
    },
    plate(
      styled(avatar([...name][0]), { hue: seat.seat * 137 }),
      el(
        "p",
        { class: "who", title: name + tag },
        el("bdi", { class: "name" }, el("span", {}, head), tail && el("span", {}, tail)),
        tag && el("span", { class: "tag" }, tag),
      ),
      el(
        "p",
        { class: "purse" },
        orderOf(scene, seat),
        mine && unseen("you · "),
        balanceElement(seat),
        state ? el("span", { class: "state" }, unseen(", "), state) : seat.bot && !clock && " bot",
        !mine && turn && unseen(`, ${doing(turn.kind)} `),
        clock,
      ),
    ),
    el(
      "div",
      { class: "play" },
      spotElement(scene, seat, mine && !replay && turn?.kind === "stake"),
      el(
        "div",
        { class: "hands" },
        ...(turned ? [handElement({ cards: turned.slice(-3) })] : hands),
      ),
      el("div", { class: "outcome" }, (!split && results[0]) || earlierResult(scene, seat)),
    ),
  );
}

/** @param {View} view */
export function dealerElement({ dealer }) {
  return el(
    "article",
    { class: "seat far dealer", "data-seat": 0, "aria-label": "The dealer" },
    plate(el("p", { class: "who" }, el("span", { class: "name" }, "Dealer"))),
    el("div", { class: "play" }, el("div", { class: "hands" }, dealer && handElement(dealer))),
  );
}

/** @param {HTMLElement[]} parts */
const plate = (...parts) => el("div", { class: "plate" }, ...parts);

/** @param {string} initial */
const avatar = (initial) =>
  el("span", { class: "avatar", "data-initial": initial, "aria-hidden": "true" });

/**
 * @param {Scene} scene
 * @param {Place} seat
 */
function stateOf({ bids, status: table }, { seat, left, status, in_round }) {
  // Closing empties every seat, which is not the players' doing.
  if (table === "closed") return;
  const bid = bids.find((each) => each.seat === seat);
  if (bid) return `bids ${briefChips(bid.amount)}`;
  return left ? "has left" : STATUSES[status]?.[Number(in_round)];
}

/** @param {Partial<Place>} seat The proof of a round has no balances. */
function balanceElement({ balance }) {
  if (balance === undefined) return;
  const [owes, amount] = [balance < 0 ? "owes " : "", Math.abs(balance)];
  const sum = abridged(owes + chips(amount), owes + briefChips(amount));
  return el("b", { class: `balance${owes && " owing"}` }, sum);
}

/**
 * @param {Scene} scene
 * @param {Place} seat
 */
function orderOf(scene, seat) {
  const dealtIn = players(scene).filter(({ hands }) => hands.length);
  const place = dealtIn.indexOf(seat) + 1;
  if (!place || dealtIn.length < 2) return;
  return el("span", { class: "order" }, unseen("plays "), ordinal(place), unseen(" "));
}

/**
 * The betting spot, with the bank's marker, a bid, a stake, or what the stake has become.
 * @param {Scene} scene
 * @param {Place} seat
 * @param {boolean} staking Whether the viewer is making up a stake for it.
 */
function spotElement({ bids, banker }, { seat, hands, insurance }, staking) {
  if (seat === banker) return el("div", { class: "spot" }, bankMarker());
  const bid = bids.find((each) => each.seat === seat)?.amount;
  const lying = hands.reduce(
    (sum, { stake, net }) => sum + Math.max((stake ?? 0) + (net ?? 0), 0),
    0,
  );
  const live = hands.some(({ stake, outcome }) => stake && !outcome);
  const cover =
    insurance &&
    (insurance.net === null
      ? abridged(`insured for ${chips(insurance.stake)}`, briefChips(insurance.stake))
      : abridged(`insurance ${signed(insurance.net)}`, signed(insurance.net)));
  const stack = bid
    ? pile(bid)
    : pile(lying, live && abridged(` stake ${chips(lying)}`, briefChips(lying)));
  return el(
    "div",
    { class: `spot${staking ? " staking" : ""}` },
    staking ? draft() : stack,
    cover && el("span", { class: "insured", title: "Insurance" }, cover),
  );
}

/** @param {HandView} hand One of several, which share a spot. */
function stakeElement({ stake }) {
  const sum = stake ?? 0;
  return el("p", { class: "stake" }, abridged(` stake ${chips(sum)}`, briefChips(sum)));
}

/**
 * @param {Partial<HandView> & Pick<HandView, "cards">} hand
 * @param {number} number
 * @param {boolean} playing Whether to pick it out from its seat's other hands.
 * @param {HTMLElement} [under]
 */
function handElement({ cards, total, outcome }, number = 0, playing = false, under = undefined) {
  const kinds = [playing && "playing", SHINING.includes(outcome ?? "") && "shining"];
  const hand = el(
    "div",
    {
      class: ["hand", ...kinds].filter(Boolean).join(" "),
      "data-hand": number,
      "aria-current": playing && "true",
    },
    cards.length > 0 && fan(cards),
    total
      ? el("p", { class: `total${total > 21 ? " over" : ""}` }, unseen("total "), `${total}`)
      : null,
    under,
  );
  return styled(hand, { cards: Math.max(cards.length, 1) });
}

/**
 * @param {Scene} scene
 * @param {Place} seat
 * @param {HandView} hand
 */
function resultOf(scene, seat, { outcome, net }) {
  if (outcome)
    return resultElement("result", net ?? 0, outcomeWords(scene, outcome), briefOutcome(outcome));
  const banked = seat === bankOf(scene) ? netOf(scene, seat) : undefined;
  if (banked !== undefined) return resultElement("result", banked, "as the bank", "as bank");
}

/**
 * The viewer's last result, until they act again. If they banked, each player's is kept too.
 * @param {Scene} scene
 * @param {Place} seat
 */
function earlierResult(scene, seat) {
  const last = scene.lastResult;
  if (!last || last.actedSince || last.round === scene.round || seat.hands.length > 1) return;
  const result = last.results.find(({ player_id }) => player_id === seat.player_id);
  if (!result) return;
  const { net, outcomes } = result;
  const why = outcomes.map((outcome) => outcomeWords(scene, outcome)).join("; ") || "as the bank";
  const brief = outcomes.map(briefOutcome).join(", ") || "as bank";
  const element = resultElement("earlier", net, why, brief);
  element.prepend(el("span", { class: "when" }, `Round ${last.round}: `));
  element.classList.toggle("several", outcomes.length > 1);
  return element;
}

/**
 * @param {string} kind
 * @param {number} net
 * @param {string} why
 * @param {string} brief The same, where there is no room.
 */
function resultElement(kind, net, why, brief) {
  const result = !net ? "even" : net > 0 ? "won" : "lost";
  return el(
    "p",
    { class: `${kind} ${result}`, title: why },
    el("b", {}, signed(net)),
    el("span", { class: "why" }, " ", abridged(why, brief)),
  );
}
