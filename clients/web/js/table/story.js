// The story of the table, newest first, and reading it back from the server after a reload.

import { el, part } from "../dom.js";
import { ONCE } from "../service.js";
import { Narrator } from "./narrator.js";

const LINES = 200;
const SPOKEN_LINES = 30;
const RECALLED_EVENTS = 400;

/**
 * @param {string} text
 * @param {LogEvent} event
 */
export function tell(text, { type }) {
  const story = part("#story ol");
  story.prepend(el("li", { class: type }, text));
  story.children[LINES]?.remove();
  // The story may be behind another tab, where a screen reader would not hear it.
  const spoken = part("#spoken");
  spoken.append(el("p", {}, text));
  if (spoken.children.length > SPOKEN_LINES) spoken.children[0].remove();
}

/**
 * Add to the story what led up to the first view.
 * @param {import("../api.js").Api} api
 * @param {View} view
 * @returns {Promise<Scene | undefined>} The scene that those events end in.
 */
export async function recall(api, view) {
  const start = Math.max(view.seq - RECALLED_EVENTS, 1);
  if (start === view.seq) return;
  const then = await api.viewAt(start);
  const events = await api.events(start + 1, view.seq);
  const people = await everyoneIn(api, events, view);
  const narrator = new Narrator(then, api.session.player);
  const lines = events.flatMap((event) => {
    const { told } = narrator.follow(event, people);
    return told ? [el("li", { class: event.type }, told)] : [];
  });
  const story = part("#story ol");
  story.append(...lines.reverse().slice(0, LINES - story.children.length));
  return narrator.scene;
}

/**
 * Only the ledger names someone who came and went. If it is behind, they go by their seat.
 * @param {import("../api.js").Api} api
 * @param {LogEvent[]} events
 * @param {View} view
 */
async function everyoneIn(api, events, { seats }) {
  const seated = new Set(seats.map(({ player_id }) => player_id));
  if (events.every((it) => it.type !== "seat_taken" || seated.has(it.data.player_id))) return seats;
  const ledger = await api.ledger(ONCE).catch(() => null);
  return [...seats, ...(ledger?.results ?? [])];
}
