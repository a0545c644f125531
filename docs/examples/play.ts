// Play one round against a bot, with types generated from openapi.yaml.
//
//   npm install && npm run build
//   node generated/play.js http://127.0.0.1:8000 "$KEY"

import createClient from "openapi-fetch";
import type { components, paths } from "./generated/vingtun.js";

type Schemas = components["schemas"];

const [baseUrl, key] = process.argv.slice(2);
const clientFor = (credential: string) =>
  createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${credential}` } });

function checked<T>({ data, error }: { data?: T; error?: Schemas["Problem"] }): T {
  if (data === undefined) throw new Error(`${error?.code}: ${error?.detail}`);
  return data;
}

/** A frontend would show `prompt.actions` and let its user pick. */
function choose({ id: prompt_id, actions }: Schemas["PromptView"]): Schemas["Action"] {
  const offer = (type: Schemas["Offer"]["type"]) => actions.find((each) => each.type === type);
  const least = offer("stake")?.min;
  if (least) return { type: "stake", prompt_id, amount: least };
  if (offer("cut")) return { type: "cut", prompt_id, entropy: crypto.randomUUID() };
  return { type: offer("deal") ? "deal" : offer("stand") ? "stand" : "pass", prompt_id };
}

// Your server does this part, and gives the browser only the token.
const operator = clientFor(key);
const { table } = checked(
  await operator.POST("/v1/tables", { body: { game: "rotating_bank", options: { min_stake: 5 } } }),
);
const path = { table_id: table.id };
const seat = async (body: Schemas["NewSeat"]) =>
  checked(await operator.POST("/v1/tables/{table_id}/seats", { params: { path }, body }));
const { token } = await seat({ name: "You" });
await seat({ name: "Bot", bot: "basic" });

const player = clientFor(token!);
async function send(body: Schemas["Action"]) {
  const header = { "Idempotency-Key": crypto.randomUUID() };
  checked(await player.POST("/v1/tables/{table_id}/actions", { params: { path, header }, body }));
}

await send({ type: "start" });
for (let after = 0, over = false; !over; ) {
  const params = { path, query: { after, wait: 25 } };
  for (const event of checked(await player.GET("/v1/tables/{table_id}/events", { params })).events) {
    after = event.seq;
    if (event.type === "hand_settled") {
      console.log(`seat ${event.data.seat}: ${event.data.outcome}, ${event.data.paid}`);
    } else if (event.type === "round_ended") {
      console.log(`round ${event.data.round} ended`);
      over = true;
    }
  }
  const { you } = checked(await player.GET("/v1/tables/{table_id}", { params: { path } }));
  if (you?.prompt && !over) await send(choose(you.prompt));
}
await send({ type: "leave" });
