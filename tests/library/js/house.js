// The test's service, tables at it, and standing between it and the library.

import assert from "node:assert/strict";
import { afterEach } from "node:test";
import { memoryStore, Vingtun } from "../../../clients/js/node.js";

export const { URL: url, KEY: key, PUBLIC_KEY: publicKey } = process.env;
export const JOINT = { joint_cut: true, signed_moves: true, next_round_seconds: 0 };

const realFetch = fetch;
const opened = [];

afterEach(() => {
  globalThis.fetch = realFetch;
  delete globalThis.WebSocket;
  for (const seat of opened.splice(0)) seat.close();
});

/** A request that nothing stands in the way of. */
export async function call(method, path, body, token = key) {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const reply = await realFetch(url + path, { method, headers, body: JSON.stringify(body) });
  const text = await reply.text();
  assert.ok(reply.ok, text);
  return text && JSON.parse(text);
}

export function device(store = memoryStore(), settings = {}) {
  return new Vingtun(url, { store, ...settings });
}

/** It has started, with the players p1, p2 and so on. */
export async function newTable(seats, options = JOINT, game = "permanent_bank") {
  const body = { game, options: { decision_seconds: 600, ...options } };
  const { table, watch_token } = await call("POST", "/v1/tables", body);
  const [path, tokens] = [`/v1/tables/${table.id}`, [watch_token]];
  for (let seat = 1; seat <= seats; seat++)
    tokens.push((await call("POST", `${path}/seats`, { player_id: `p${seat}` })).token);
  const order = (type, fields) => call("POST", `${path}/actions`, { type, ...fields });
  await order("start");
  return {
    id: table.id,
    path,
    tokens,
    order,
    view: (seat) => call("GET", path, undefined, tokens[seat]),
    events: async () => (await call("GET", `${path}/events?limit=1000`)).events,
    /** Seat 0 watches. */
    async open(seat, client = device()) {
      opened.push(await client.seat(table.id, tokens[seat]));
      return opened.at(-1);
    },
  };
}

/** Each request goes to `handle`, with a function that passes it on. They are all noted. */
export function intercept(handle = (_, forward) => forward()) {
  const requests = [];
  globalThis.fetch = async (address, init) => {
    const { pathname: path, search } = new URL(address);
    const request = { path, search, init, body: init.body && JSON.parse(init.body) };
    requests.push(request);
    return handle(request, (changes) => realFetch(address, { ...init, ...changes }));
  };
  return requests;
}

export function refusal(status, code, headers = {}) {
  return Response.json({ status, code, detail: "Not now." }, { status, headers });
}

/** A plain answer to a prompt. */
export function choice({ kind, actions }) {
  const offered = (type) => actions.some((offer) => offer.type === type);
  if (kind === "stake") return ["stake", { amount: actions[0].min }];
  return [["stand", "pass", "keep_bank", "deal", "cut"].find(offered)];
}

/** Loop until a view meets a condition, answering every prompt before it. */
export async function playUntil(seat, done) {
  for await (const view of seat) {
    if (done(view)) return view;
    if (view.you?.prompt) await seat.act(...choice(view.you.prompt));
  }
}
