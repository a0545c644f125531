// Checks each view of the games on standard input, as a client would that came in at the first event,
// and as one that came in at each round. It prints how often each move was on offer.

import { json } from "node:stream/consumers";
import { Table } from "../../../clients/js/src/proof/table.js";
import { checkView } from "../../../clients/js/src/proof/views.js";

const EVENTS_OF_A_LATECOMER = 80;
const met = {};
for (const { events, views } of await json(process.stdin)) {
  const openings = events.filter(({ type }) => type === "round_opened");
  for (const { seq: first } of [events[0], ...openings]) {
    const table = new Table(events[0].data, first === 1);
    for (const event of events.slice(
      first - 1,
      first > 1 ? first + EVENTS_OF_A_LATECOMER : Infinity,
    )) {
      await table.follow(event);
      for (const view of views[event.seq] ?? []) {
        checkView(view, table);
        for (const { type } of view.you?.prompt?.actions ?? []) met[type] = (met[type] ?? 0) + 1;
      }
    }
  }
}
console.log(JSON.stringify(met));
