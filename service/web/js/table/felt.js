// Drawing a table from a view.

import { el, fill, part } from "../dom.js";
import { chips, doing, outcomeWords, signed, situation, spelled } from "../words.js";
import { cardElement } from "./cards.js";
import { countdown } from "./countdown.js";

/**
 * @param {Scene} scene
 * @param {{ caption?: string, replay?: boolean }} telling
 */
export function drawFelt(scene, { caption, replay = false } = {}) {
  const [far, near] = rows(scene).map((row) => row.map((seat) => seatElement(scene, seat, replay)));
  const felt = fill(
    part("#felt"),
    replay && el("p", { class: "replay-label" }, `Replay of round ${scene.round}`),
    el("div", { class: "row far" }, hasDealer(scene) && dealer(scene), ...far),
    el(
      "div",
      { class: "middle" },
      packElement(scene),
      el(
        "p",
        { class: "caption" },
        caption ?? situation(scene),
        !replay && scene.next_round_at && " Next in ",
        !replay && scene.next_round_at && countdown(scene.next_round_at),
      ),
    ),
    el("div", { class: "row near" }, ...near),
  );
  felt.classList.toggle("replaying", replay);
  felt.classList.toggle("crowded", scene.seats.length > 4);
}

/** @param {View} view The dealer has a place before having a hand. */
const hasDealer = (view) => view.game === "permanent_bank";

/**
 * Seats go clockwise from the viewer's, which is nearest. A dealer has the far side alone.
 * @param {View} view
 */
function rows(view) {
  const { seats, you } = view;
  if (hasDealer(view)) return [[], seats];
  const start = Math.max(
    seats.findIndex(({ seat }) => seat === you?.seat),
    0,
  );
  const around = [...seats.slice(start), ...seats.slice(0, start)];
  const beside = Math.max(Math.floor((seats.length - 3) / 3), 0);
  const right = around.splice(around.length - beside);
  const left = around.splice(0, beside + 1);
  return [around, [...left.reverse(), ...right.reverse()]];
}

/**
 * @param {Scene} scene
 * @param {SeatView} seat
 * @param {boolean} replay
 */
function seatElement(scene, seat, replay) {
  const turn = scene.waiting_on.find((waiting) => waiting.seat === seat.seat);
  const mine = seat.seat === scene.you?.seat;
  const name = seat.name ?? `Seat ${seat.seat}`;
  const turned = scene.turned?.[seat.seat];
  const bid = scene.bids.find((each) => each.seat === seat.seat);
  const bankNet = scene.bank?.seat === seat.seat && seat.hands.length ? scene.bank.net : undefined;
  const hands = seat.hands.map((hand, number) =>
    handElement(hand, number, seat.hands.length > 1 && turn?.hand === number),
  );
  return el(
    "article",
    {
      class: `seat ${seat.status}${turn ? " turn" : ""}${mine ? " mine" : ""}`,
      "data-seat": seat.seat,
      "aria-label": name,
    },
    el("div", { class: "hands" }, ...(turned ? [fan(turned.slice(-3))] : hands)),
    el(
      "div",
      { class: "plate" },
      seat.seat === scene.banker && el("span", { class: "badge" }, "Banker"),
      el("bdi", { class: "name" }, name),
      el("span", { class: "purse" }, mine ? "you · " : seat.bot && "bot · ", chips(seat.balance)),
    ),
    el(
      "div",
      { class: "results" },
      ...seat.hands.map(
        ({ outcome, net }) => outcome && resultElement(net ?? 0, outcomeWords(outcome)),
      ),
      bankNet !== undefined && resultElement(bankNet, "as the bank"),
    ),
    seat.insurance && el("p", { class: "doing" }, insuranceWords(seat.insurance)),
    el(
      "p",
      { class: "doing" },
      turn ? `${doing(turn.kind)} ` : seat.status !== "in_play" && spelled(seat.status),
      !replay && turn?.deadline && countdown(turn.deadline),
      bid && `bids ${chips(bid.amount)}`,
    ),
  );
}

/** @param {NonNullable<SeatView["insurance"]>} insurance */
function insuranceWords({ stake, net }) {
  return net === null ? `insured for ${chips(stake)}` : `insurance ${signed(net)}`;
}

/** @param {View} view */
function dealer(view) {
  return el(
    "article",
    { class: "seat dealer", "data-seat": 0, "aria-label": "The dealer" },
    el("div", { class: "hands" }, view.dealer && handElement(view.dealer, 0, false)),
    el("div", { class: "plate" }, el("span", { class: "badge" }, "House"), "Dealer"),
  );
}

/**
 * @param {HandView} hand
 * @param {number} number
 * @param {boolean} playing Whether to pick it out from its seat's other hands.
 */
function handElement({ cards, total, stake }, number, playing) {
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
  );
}

/**
 * @param {number} net
 * @param {string} why
 */
function resultElement(net, why) {
  const result = !net ? "even" : net > 0 ? "won" : "lost";
  const amount = el("b", {}, signed(net));
  return el("p", { class: `result ${result}` }, amount, ` ${why}`);
}

/** @param {(string | null)[]} cards */
function fan(cards) {
  return el("div", { class: `fan${cards.length > 4 ? " long" : ""}` }, ...cards.map(cardElement));
}

/** @param {View} view */
function packElement({ pack }) {
  const spot = () => el("span", { class: "card spot" });
  return el(
    "div",
    { class: "pack" },
    el(
      "figure",
      { class: "stock" },
      pack?.remaining ? cardElement(null) : spot(),
      el("figcaption", {}, pack ? `${pack.remaining} left` : "No pack"),
    ),
    el(
      "figure",
      { class: "burned" },
      pack?.burned ? cardElement(pack.burned) : spot(),
      el("figcaption", {}, "Burned"),
    ),
  );
}

/** @param {string} text For screen readers only. */
function unseen(text) {
  return el("span", { class: "unseen" }, text);
}
