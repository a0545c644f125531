// Play one casino round beside a bot. The server's part uses a client generated from openapi.yaml,
// and the player's part uses the library.
//
//   npm install && npm run build
//   node generated/play.js http://127.0.0.1:8000 "$KEY"

import { writeFile } from "node:fs/promises";
import createClient from "openapi-fetch";
import { memoryStore, Vingtun } from "vingtun";
import type { components, paths } from "./generated/vingtun.js";

type Schemas = components["schemas"];

const [baseUrl, key] = process.argv.slice(2);

function checked<T>({ data, error }: { data?: T; error?: Schemas["Problem"] }): T {
  if (data === undefined) throw new Error(`${error?.code}: ${error?.detail}`);
  return data;
}

// Your server does this part, and gives the browser only the token.
const operator = createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${key}` } });
const options = { joint_cut: true, signed_moves: true, max_rounds: 1 };
const { table } = checked(
  await operator.POST("/v1/tables", { body: { game: "permanent_bank", options } }),
);
const path = { table_id: table.id };
const seatAt = async (body: Schemas["NewSeat"]) =>
  checked(await operator.POST("/v1/tables/{table_id}/seats", { params: { path }, body }));
const { token } = await seatAt({ player_id: "you" });
await seatAt({ name: "Bot", bot: "basic" });

// The player's device does this part. With the default store, its key would outlast the program.
const vingtun = new Vingtun(baseUrl, { store: memoryStore() });
const seat = await vingtun.seat(table.id, token as string);
await seat.act("start");
for await (const view of seat) {
  for (const { type, data } of seat.events)
    if (type === "hand_settled") console.log(`seat ${data.seat}: ${data.outcome}, ${data.paid}`);
  // A frontend would show `prompt.actions` and let its user pick.
  const kind = view.you?.prompt?.kind;
  if (kind === "stake") await seat.act("stake", { amount: view.options.min_stake });
  else if (kind) await seat.act(kind === "hand" ? "stand" : "pass");
}

// The command checks the rules of play too.
const file = `${table.id}.you.ndjson`;
await writeFile(file, await vingtun.log(table.id, seat.token));
const pins = (await vingtun.records(table.id)).keys.map((each) => `--key ${each}`).join(" ");
const own = `--receipt ${seat.view.receipt} --player you --strict --player-key ${seat.publicKey}`;
console.log(`vingtun verify ${file} ${pins} ${own}`);
