// Following events with a scene, so that each can be told with what came before it.

import { sentence } from "../words/events.js";
import { remark } from "../words/remarks.js";
import { bankOf, netOf } from "./places.js";
import { seatNewcomer, step } from "./steps.js";

const MOST_REMARKS = 2;
const ENDS_BANK_NEWS = ["round_opened", "sale_opened", "table_closed"];
/** Moves that only get a round going, or that the library makes. They put no result away. */
const FORMALITIES = ["deal", "cut", "start", "set_key"];

export class Narrator {
  /** The decisions of this command that the clock has yet to make. Later defaults are no time-outs. */
  #timeOuts = 0;

  /**
   * @param {View} view
   * @param {string} [me]
   */
  constructor(view, me) {
    /** @type {Scene} */
    this.scene = { ...structuredClone(view), me: playerOf(view) ?? me };
  }

  /**
   * @param {LogEvent} event
   * @param {import("../words/names.js").Person[]} people Where to find a newcomer's name.
   * @returns {{ told?: string, card?: string }} Its sentence, and a selector for a card that moved.
   */
  follow(event, people) {
    const { scene } = this;
    if (event.type === "seat_taken") {
      const known = people.find(({ player_id }) => player_id === event.data.player_id);
      seatNewcomer(scene, event.data, known?.name ?? null);
    }
    const timedOut = this.#isTimeOut(event);
    const told = sentence(event, scene, timedOut);
    this.#note(event, remark(event, scene, { told, timedOut }));
    if (event.type === "bank_passed") scene.bankNews = told;
    if (ENDS_BANK_NEWS.includes(event.type)) scene.bankNews = undefined;
    return { told, card: step(scene, event) };
  }

  /** @param {View} view One that is still to be shown. What it has ended is no longer waited for. */
  expect({ waiting_on, seats }) {
    const { scene } = this;
    const open = new Set(waiting_on.map(({ prompt_id }) => prompt_id));
    scene.waiting_on = scene.waiting_on.filter(({ prompt_id }) => open.has(prompt_id));
    scene.next_round_at = null;
    for (const seat of scene.seats) {
      const now = seats.find(({ player_id }) => player_id === seat.player_id);
      if (now) seat.name = now.name;
    }
  }

  /** @param {View} view It has the last word on all but what only events tell of. */
  arriveAt(view) {
    const earlier = this.scene;
    this.scene = { ...structuredClone(view), me: playerOf(view) ?? earlier.me };
    this.learnFrom(earlier);
  }

  /** @param {Scene} other Of the same table, with what events told it. */
  learnFrom({ me, round, turned, remarks, lastResult, missedRound, cut, bankNews, seats }) {
    const { scene } = this;
    scene.me ??= me;
    scene.lastResult ??= lastResult;
    scene.missedRound ??= missedRound;
    scene.remarks ??= remarks;
    scene.cut ??= cut;
    if (round !== scene.round) return;
    if (["between_rounds", "waiting"].includes(scene.phase)) scene.bankNews ??= bankNews;
    if (!round && scene.banker) scene.turned ??= turned;
    const taken = new Set(scene.seats.flatMap(({ seat, player_id }) => [seat, player_id]));
    const gone = seats.filter(
      (it) =>
        it.left && it.hands[0]?.cards.length && !taken.has(it.seat) && !taken.has(it.player_id),
    );
    scene.seats = [...scene.seats, ...gone].sort((a, b) => a.seat - b.seat);
  }

  /** @param {LogEvent} event */
  #isTimeOut({ cause, data }) {
    if (cause) this.#timeOuts = "prompt_ids" in cause.action ? cause.action.prompt_ids.length : 0;
    return "by_default" in data && data.seat > 0 && this.#timeOuts-- > 0;
  }

  /**
   * Keep what concerns the viewer. A remark lasts until they next move, or for one more round.
   * @param {LogEvent} event
   * @param {string | false | undefined} words
   */
  #note({ type, data, cause, round }, words) {
    const { scene } = this;
    const own = scene.seats.find(({ player_id, left }) => player_id === scene.me && !left);
    const moved = own && cause?.by === "seat" && cause.seat === own.seat;
    const standing = moved
      ? []
      : (scene.remarks ?? []).filter((it) => it.round >= round - 1 && it.words !== words);
    scene.remarks = (words ? [...standing, { round, words }] : standing).slice(-MOST_REMARKS);
    if (type === "seat_sat_out" && data.seat === own?.seat)
      scene.missedRound = data.reason === "absent";
    const last = scene.lastResult;
    if (last && moved && round > last.round && !FORMALITIES.includes(cause.action.type))
      last.actedSince = true;
    if (type === "round_ended" && own) scene.lastResult = resultFor(scene, own, round) ?? last;
  }
}

/**
 * @param {Scene} scene At the end of a round.
 * @param {Place} own
 * @param {number} round
 * @returns {Scene["lastResult"]}
 */
function resultFor(scene, own, round) {
  const net = netOf(scene, own);
  if (net === undefined) return;
  const results = (own === bankOf(scene) ? scene.seats : [own]).flatMap((seat) => {
    const gain = netOf(scene, seat);
    const outcomes = seat.hands.flatMap(({ outcome }) => outcome ?? []);
    return gain === undefined ? [] : { player_id: seat.player_id, net: gain, outcomes };
  });
  return { round, net, results };
}

/** @param {View} view */
function playerOf({ seats, you }) {
  return seats.find(({ seat }) => seat === you?.seat)?.player_id;
}
