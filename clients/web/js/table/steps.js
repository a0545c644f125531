// Moving a scene on by one event, so that a batch can be shown a card at a time. It takes no
// rules: events say what happened, and the view that follows them has the last word.

/** @returns {HandView} */
const emptyHand = () => ({
  cards: [],
  total: null,
  soft: null,
  stake: null,
  outcome: null,
  net: null,
});

/**
 * @param {Scene} scene Changed in place.
 * @param {LogEvent} event
 * @returns {string | undefined} A selector for the card that arrived or turned over, if one did.
 */
export function step(scene, { type, data, private: own }) {
  const seat = scene.seats.find((each) => "seat" in data && each.seat === data.seat);
  const number = ("hand" in data && data.hand) || 0;
  const hand = seat ? seat.hands[number] : scene.dealer;
  const place = `[data-seat="${seat?.seat ?? 0}"]`;
  const cards = `${place} [data-hand="${number}"] .card`;
  switch (type) {
    case "round_opened":
      scene.seats = scene.seats.filter(({ left }) => !left);
      for (const each of scene.seats) {
        each.in_round = data.seats.includes(each.seat);
        each.hands = each.in_round ? [emptyHand()] : [];
        each.insurance = null;
      }
      Object.assign(scene, { round: data.round, dealer: seat ? null : emptyHand(), turned: {} });
      scene.bids = [];
      break;
    case "round_voided":
      for (const each of scene.seats.flatMap(({ hands }) => hands))
        Object.assign(each, { outcome: null, net: null });
      for (const { insurance } of scene.seats) if (insurance) insurance.net = null;
      break;
    case "round_ended":
      for (const each of scene.seats) each.in_round = false;
      break;
    case "phase_entered":
      scene.phase = data.phase;
      break;
    case "seat_left":
      if (seat) seat.left = true;
      break;
    case "chips_moved":
      // A leaver is shown with what they left with.
      if (data.reason !== "cash_out") pay(scene, data);
      break;
    case "seat_passed":
      if (seat && data.kind === "stake") seat.hands = [];
      break;
    case "stakes_doubled":
      for (const { seat: number, amount } of data.stakes) {
        const doubled = scene.seats.find((each) => each.seat === number)?.hands[0];
        if (doubled) doubled.stake = amount;
      }
      break;
    case "insurance_settled":
      if (seat) seat.insurance = { stake: data.stake, net: data.paid };
      break;
    case "shuffle_committed":
      scene.pack = { ...data, burned: null, remaining: data.size };
      break;
    case "pack_cut":
      scene.cut = { shuffle: data.shuffle, position: data.position };
      break;
    case "share_withheld":
      if (seat) seat.hands = [];
      break;
    case "card_burned":
      draw(scene, data.card);
      return ".burned .card";
    case "card_turned":
      draw(scene);
      scene.turned = {
        ...scene.turned,
        [data.seat]: [...(scene.turned?.[data.seat] ?? []), data.card],
      };
      return `${place} .card:last-child`;
    case "card_dealt":
      draw(scene);
      if (hand)
        Object.assign(hand, { cards: [...hand.cards, own?.card ?? data.card], total: null });
      return `${cards}:last-child`;
    case "card_shown": {
      const hidden = hand?.cards.indexOf(null) ?? -1;
      if (!hand || hidden < 0) break;
      hand.cards[hidden] = data.card;
      return `${cards}:nth-child(${hidden + 1})`;
    }
    case "hand_split":
      if (hand)
        seat?.hands.push({ ...emptyHand(), cards: hand.cards.splice(1), stake: data.amount });
      if (hand) hand.total = null;
      break;
    case "stake_placed":
    case "stake_redoubled":
    case "hand_doubled":
      if (hand) hand.stake = data.amount;
      break;
    case "hand_settled":
      if (hand) Object.assign(hand, { outcome: data.outcome, net: data.paid });
      break;
    case "bank_passed":
      scene.banker = data.seat;
      break;
  }
}

/**
 * @param {Scene} scene
 * @param {string} [burned]
 */
function draw({ pack }, burned) {
  if (pack) Object.assign(pack, { remaining: pack.remaining - 1, burned: burned ?? pack.burned });
}

/**
 * @param {Scene} scene
 * @param {Schemas["ChipsMovedData"]} payment
 */
function pay({ seats }, { from, to, amount }) {
  for (const seat of seats) {
    if (from === `player:${seat.player_id}`) seat.balance -= amount;
    if (to === `player:${seat.player_id}`) seat.balance += amount;
  }
}

/**
 * Seat a newcomer. It is no part of `step`, because no event holds a name.
 * @param {Scene} scene
 * @param {Schemas["SeatTakenData"]} taken
 * @param {string | null} name
 */
export function seatNewcomer(scene, { seat, player_id, bot = null }, name) {
  const others = scene.seats.filter((each) => each.seat !== seat && each.player_id !== player_id);
  const blank = { in_round: false, balance: 0, hands: [], insurance: null };
  scene.seats = [...others, { seat, player_id, name, bot, status: "in_play", ...blank }];
  scene.seats.sort((a, b) => a.seat - b.seat);
}
