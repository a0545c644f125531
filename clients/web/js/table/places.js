// Who is where on the felt: the bank, the viewer, and the order of seats and of play.

import { isCasino } from "../words/rules.js";

/**
 * The seat whose hand on the felt is the bank's. A natural may since have passed the bank on.
 * @param {Scene} scene
 */
export function bankOf(scene) {
  if (isCasino(scene)) return;
  const unstaked = scene.seats.filter(
    ({ hands }) => hands[0]?.cards.length && hands[0].stake === null,
  );
  const over = !scene.seats.some(({ in_round }) => in_round);
  if (over && unstaked.length === 1) return unstaked[0];
  return scene.seats.find(({ seat }) => seat === scene.banker);
}

/** @param {Scene} scene */
export function ownPlace({ seats, me, you }) {
  return seats.find(({ seat, player_id }) => (you ? seat === you.seat : player_id === me));
}

/** @param {Scene} scene Every seat, from the one at the near edge, which is the viewer's if any is. */
export function clockwise(scene) {
  const { seats } = scene;
  const own = ownPlace(scene);
  const at = own ? seats.indexOf(own) : Math.floor((seats.length - 1) / 2);
  return [...seats.slice(at), ...seats.slice(0, at)];
}

/** @param {Scene} scene Everyone but the bank, from its left. */
export function players(scene) {
  const { seats } = scene;
  const bank = bankOf(scene);
  const at = bank ? seats.indexOf(bank) : -1;
  return [...seats.slice(at + 1), ...seats.slice(0, Math.max(at, 0))];
}

/**
 * What a seat has gained in the round on the felt, once any of it is settled.
 * @param {Scene} scene
 * @param {Place} seat
 */
export function netOf(scene, seat) {
  const banking = seat === bankOf(scene) && seat.hands.length > 0;
  const bets = (banking ? scene.seats : [seat]).flatMap((it) => [...it.hands, it.insurance]);
  const nets = bets.flatMap((bet) => bet?.net ?? []);
  if (nets.length) return nets.reduce((sum, net) => (banking ? sum - net : sum + net), 0);
}
