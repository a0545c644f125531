import assert from "node:assert/strict";
import { test } from "node:test";
import Socket from "../../browser/node_modules/ws/wrapper.mjs";
import { device, intercept, JOINT, key, newTable, playUntil, refusal } from "./house.js";

const dropped = () => Promise.reject(new TypeError("fetch failed"));
const streams = (requests) => requests.filter(({ path }) => path.endsWith("/stream"));

/** Gives Node a WebSocket, and a list of those that are made. */
function withSockets(address = (it) => it) {
  const made = [];
  globalThis.WebSocket = class extends Socket {
    constructor(url) {
      super(address(url));
      made.push(this);
    }
  };
  return made;
}

/** A watcher must get every event of three top-ups, with `between` called after each. */
async function watchTopUps(between = () => {}) {
  const table = await newTable(1);
  const seat = await table.open(0);
  const [first, seqs] = [seat.view.seq, []];
  for await (const view of seat) {
    seqs.push(...seat.events.map(({ seq }) => seq - first));
    if (view.seq === first + 3) break;
    if (seqs.length) await between();
    await table.order("buy_in", { player_id: "p1", amount: 1 });
  }
  assert.deepEqual(seqs, [1, 2, 3]);
}

test("a lost reply, a 503 and a proxy's 502 are retried with one key, and count once", async () => {
  const table = await newTable(2);
  const troubles = [];
  const onTrouble = (error) => troubles.push(error?.code ?? null);
  const seat = await table.open(1, device(undefined, { onTrouble }));
  const mishaps = [
    (forward) => forward().then(dropped),
    () => refusal(503, "unavailable"),
    () => new Response("<h1>Bad gateway</h1>", { status: 502 }),
  ];
  const requests = intercept(({ body }, forward) =>
    body ? (mishaps.shift() ?? ((it) => it()))(forward) : forward(),
  );
  assert.equal((await seat.act("sit_out")).events[0].type, "seat_sat_out");
  const keys = requests.filter(({ body }) => body).map((it) => it.init.headers["Idempotency-Key"]);
  assert.deepEqual([keys.length, new Set(keys).size], [4, 1]);
  assert.deepEqual(troubles, ["unreachable", "unavailable", "unreachable", null]);
});

test("Retry-After is waited for, unless it is over a minute, and a 4xx is not retried", async (t) => {
  const waits = [];
  const realTimeout = setTimeout;
  t.mock.method(globalThis, "setTimeout", (then, millis) => {
    if (millis === 30_000) waits.push(millis);
    return realTimeout(then, millis === 30_000 ? 0 : millis);
  });
  const answers = [30, 3600].map((it) => refusal(429, "rate_limited", { "Retry-After": it }));
  const requests = intercept((_, forward) => answers.shift() ?? forward());
  const limited = { code: "rate_limited", status: 429, retryAfter: 3600 };
  await assert.rejects(device().request("GET", "/v1/rooms", { token: key }), limited);
  assert.deepEqual(waits, [30_000]);
  const error = await device()
    .request("POST", "/v1/tables", { token: key, body: {} })
    .catch((it) => it);
  assert.deepEqual([error.code, error.problem.errors[0].field], ["invalid_request", "game"]);
  assert.equal(requests.length, 3);
  intercept(dropped);
  const unreachable = { code: "unreachable", status: 0 };
  await assert.rejects(device().request("GET", "/v1/rooms", { attempts: 2 }), unreachable);
});

test("the socket is used where there is one, and resumes with no gap", async () => {
  const [sockets, requests] = [withSockets(), intercept()];
  let cuts = 1;
  await watchTopUps(async () => {
    while (!sockets.length) await new Promise(setImmediate);
    if (cuts-- > 0) sockets.at(-1).terminate();
  });
  assert.ok(sockets.length >= 1);
  assert.deepEqual(streams(requests), []);
});

test("the stream takes over from a socket that is refused", async () => {
  const [sockets, requests] = [withSockets((url) => `${url}-not-here`), intercept()];
  await watchTopUps();
  assert.deepEqual([sockets.length, streams(requests).length], [1, 1]);
});

test("with no WebSocket the stream is used, in pieces of any size, and resumes with no gap", async () => {
  let cut;
  const requests = intercept(async ({ path }, forward) => {
    const reply = await forward();
    if (!path.endsWith("/stream")) return reply;
    const inPieces = new TransformStream({
      start(controller) {
        cut = () => controller.error(new Error("reset"));
      },
      transform(chunk, controller) {
        for (let at = 0; at < chunk.length; at += 37) controller.enqueue(chunk.slice(at, at + 37));
      },
    });
    return new Response(reply.body.pipeThrough(inPieces));
  });
  await watchTopUps(() => cut());
  assert.ok(streams(requests).length >= 1);
  assert.ok(streams(requests).every(({ search }) => !search.includes("token")));
});

test("with neither, it asks", async () => {
  const table = await newTable(1);
  intercept(({ path }, forward) =>
    path.endsWith("/stream") ? refusal(429, "rate_limited") : forward(),
  );
  const watching = playUntil(await table.open(0), ({ status }) => status === "closed");
  await table.order("close");
  assert.equal((await watching).status, "closed");
});

test("a slow loop gets the newest view and every event", async () => {
  const table = await newTable(1, { ...JOINT, max_rounds: 3 });
  const [player, watcher] = [await table.open(1), await table.open(0)];
  const views = watcher[Symbol.asyncIterator]();
  const first = (await views.next()).value.seq;
  await playUntil(player, () => false);
  while (watcher.view.status !== "closed") await new Promise((resolve) => setTimeout(resolve, 5));
  assert.equal((await views.next()).value.status, "closed");
  assert.deepEqual(watcher.events, (await table.events()).slice(first));
  assert.equal((await views.next()).done, true);
});

test("a token that is ended ends the loop with its error", async () => {
  const table = await newTable(1);
  const seat = await table.open(1);
  const watch = async () => {
    for await (const _ of seat);
  };
  const loop = assert.rejects(watch, { code: "token_revoked" });
  await device().request("POST", `${table.path}/players/p1/token`, { token: key });
  await loop;
});
