// An operator's orders to a table. Each asks first.

import { el } from "../../../js/dom.js";
import { ask } from "../parts/asking.js";
import { control, help } from "../parts/layout.js";
import { called } from "../players/naming.js";
import { read, refusal, tablePath, write } from "../session.js";

const OUT_OF_ROUND = [
  "waiting",
  "finding_banker",
  "between_rounds",
  "opening_round",
  "selling_bank",
  "closed",
];

/** @typedef {Omit<import("../parts/asking.js").Question, "body"> & { words: string, more?: string, done: string }} Order */

/**
 * @param {string} tableId
 * @param {{ type: string, player_id?: string }} action
 * @param {Order} order
 */
function askToOrder(tableId, action, { words, more, done, ...question }) {
  ask({
    ...question,
    body: [el("p", {}, words), more && help(more)],
    async send(key) {
      await write("POST", `${tablePath(tableId)}/actions`, action, key);
      return done;
    },
  });
}

/**
 * @param {string} tableId
 * @param {import("../players/naming.js").Named} player
 * @param {() => unknown} [after]
 */
export function askToRemove(tableId, player, after) {
  const action = { type: "remove_player", player_id: player.player_id };
  askToOrder(tableId, action, {
    title: `Remove ${called(player)} from the table?`,
    words: "They are cashed out when any round that they are in has ended.",
    more: "They may sit at another table, unless you block them.",
    verb: "Remove them",
    grave: true,
    done: `${called(player)} leaves when no round holds them.`,
    after,
  });
}

/** @param {View} view */
const hasRound = ({ phase }) => !OUT_OF_ROUND.includes(phase);

/**
 * The orders that the table would take now.
 * @param {View} view
 */
export function orderButtons(view) {
  const { id, status, round } = view;
  /** @type {(label: string, type: string, order: Order) => HTMLElement} */
  const offer = (label, type, order) =>
    control(label, () => askToOrder(id, { type }, order), order.grave);
  const open = !["closing", "closed"].includes(status);
  return [
    open &&
      status !== "paused" &&
      offer("Pause", "pause", {
        title: "Pause this table?",
        words: "The round in hand goes on. No other opens until you resume.",
        verb: "Pause the table",
        done: "Paused.",
      }),
    status === "paused" &&
      offer("Resume", "resume", {
        title: "Resume this table?",
        words: "Rounds open again.",
        verb: "Resume the table",
        done: "Resumed.",
      }),
    hasRound(view) &&
      offer(`Void round ${round}`, "void_round", {
        title: `Void round ${round}?`,
        words: "Its cards are shown, its payments are reversed and the pack is retired.",
        more: "The log keeps a mark, which players and auditors see.",
        verb: "Void the round",
        grave: true,
        done: "The round is voided.",
        // The order names no round, and play goes on while the question is read.
        async check() {
          const now = await read(tablePath(id), undefined);
          if (now.round !== round || !hasRound(now))
            throw refusal(`Round ${round} has ended meanwhile. Nothing was voided.`);
        },
      }),
    open &&
      offer("Close", "close", {
        title: "Close this table?",
        words:
          "When the round in hand ends, everyone is cashed out and every seed is revealed. It cannot be opened again.",
        verb: "Close the table",
        grave: true,
        done: "The table closes when no round is in hand.",
      }),
  ];
}
