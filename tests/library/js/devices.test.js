import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { test } from "node:test";
import { inspect, promisify } from "node:util";
import { fileStore, memoryStore, Vingtun } from "../../../clients/js/node.js";
import {
  call,
  choice,
  device,
  intercept,
  JOINT,
  newTable,
  playUntil,
  publicKey,
  refusal,
  url,
} from "./house.js";

const ROUNDS = 80;
const OTHER_KEY = "vingtun+cba1a1b7+AQl8hD8z9TkIqwgIOQ+3LagXJStMUf9HZwTkIliQvpjh";

/** A store whose size can be read, and which can be cleared. */
function openStore() {
  const texts = new Map();
  return {
    texts,
    size: () => [...texts.values()].join("").length,
    async update(name, change) {
      const value = change(texts.has(name) ? JSON.parse(texts.get(name)) : undefined);
      if (value === undefined) texts.delete(name);
      else texts.set(name, JSON.stringify(value));
      return value;
    },
  };
}

function seeded(seed) {
  return (below) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % below;
  };
}

test("no accusation comes of two tabs, two devices, reloads and cleared storage", async (t) => {
  const table = await newTable(1, { ...JOINT, max_rounds: ROUNDS, decks: 4 });
  const [laptop, phone, luck] = [openStore(), openStore(), seeded(21)];
  const tabs = [laptop, laptop, phone];
  const sizes = [];
  // Each tab answers whatever it is shown, and now and then is reloaded.
  const play = async (store, tab) => {
    for (let over = false; !over; ) {
      const seat = await table.open(1, device(store));
      for await (const { round, status, you } of seat) {
        over = status === "closed";
        if (!you?.prompt) continue;
        const stakes = you.prompt.kind === "stake";
        if (stakes && tab === 0) sizes[round] = laptop.size();
        // In turn: both tabs of the laptop, the phone, the laptop again, and all at once.
        const turn = Math.floor(round / 10) % 4;
        if (turn !== 3 && (store === phone) !== (turn === 1)) continue;
        if (stakes && store === phone && turn === 1 && round % 10 === 5) phone.texts.clear();
        await seat.act(...(stakes ? ["stake", { amount: 10 + 2 * tab }] : choice(you.prompt)));
        if (!luck(40)) break;
      }
      seat.close();
    }
  };
  await Promise.all(tabs.map(play));

  const [own, second] = await Promise.all(
    [laptop, phone].map((it) => device(it).verify(table.id, table.tokens[1], { playerId: "p1" })),
  );
  for (const { verdict, rounds_played, marks } of [own, second]) {
    assert.deepEqual([verdict, rounds_played], ["sound", ROUNDS]);
    assert.ok(marks.first.every(({ kind }) => ["other_key", "key_changed"].includes(kind)));
  }
  assert.ok(own.rounds_protected >= ROUNDS / 2 - 10, own.summary);
  for (const store of [laptop, phone])
    assert.equal((await device(store).records(table.id)).cheating, null);
  const most = Math.max(...sizes.filter(Boolean));
  t.diagnostic(`${own.rounds_protected} protected; the store held at most ${most} bytes`);
  assert.ok(most < 6000);
});

test("a move pressed offline and answered on another device is dropped, with no mark", async () => {
  const table = await newTable(1, { ...JOINT, max_rounds: 1 });
  const [offline, online] = [await table.open(1), await table.open(1)];
  let cut = true;
  intercept(({ body }, forward) => {
    const own = body?.key === offline.publicKey;
    return cut && own ? Promise.reject(new TypeError("offline")) : forward();
  });
  const pressed = offline.act("stake", { amount: 50 });
  await playUntil(online, () => false);
  cut = false;
  assert.equal((await pressed).overtaken, true);
  const [there, here] = [await online.verify(), await offline.verify()];
  assert.deepEqual([there.rounds_protected, here.verdict], [1, "sound"]);
  assert.deepEqual(here.marks.first, [{ round: 1, seat: 1, kind: "other_key" }]);
});

test("rounds stay protected after play at nine other tables, and after a return", async () => {
  const options = { wallet: true, next_round_seconds: 0 };
  await call("PUT", "/v1/rooms/many", { game: "permanent_bank", options });
  const [ann, host] = await Promise.all([1, 2].map(() => device().guest(publicKey)));
  const kept = await host.join("many");
  await kept.act("sit_out");
  const playOne = async (fields) => {
    const seat = await ann.join("many", fields);
    await playUntil(seat, () => seat.events.some(({ type }) => type === "shuffle_revealed"));
    await seat.leave();
    return seat;
  };
  const hosting = (async () => {
    for await (const view of kept) if (view.you?.prompt) await kept.act("pass");
  })();
  await playOne();
  for (let count = 0; count < 9; count++) await playOne({ new_table: true });
  const again = await playOne();
  kept.close();
  await hosting.catch(() => {});
  const { table_id, rounds_played, rounds_protected, marks } = await again.verify();
  assert.deepEqual([table_id, rounds_played, rounds_protected], [kept.tableId, 2, 2]);
  assert.equal(marks.count, 0);
  assert.deepEqual(await ann.games(), []);
  assert.ok((await ann.rooms()).some(({ name }) => name === "many"));
  assert.equal((await ann.leaderboard({ limit: 1 })).length, 1);
});

test("records are kept of 100 tables, and a guest and a key are never evicted", async () => {
  const store = openStore();
  const client = device(store);
  const ann = await client.guest(publicKey, { name: "Ann" });
  const { player_key } = await client.records("any", { playerId: ann.id });
  for (let count = 0; count < 130; count++)
    await client.keepReceipts(`tbl_${count}`, [`1:${"0".repeat(64)}`]);
  assert.equal([...store.texts.keys()].filter((name) => name.includes(" table ")).length, 100);
  const flood = Array.from({ length: 150 }, (_, seq) => `${seq + 1}:${"0".repeat(64)}`);
  await client.keepReceipts("tbl_129", flood);
  const { receipts } = await client.records("tbl_129");
  assert.deepEqual([receipts.length, receipts[0], receipts.at(-1)], [100, flood[0], flood.at(-1)]);
  assert.equal((await client.guest(publicKey, { name: "Ann" })).id, ann.id);
  assert.equal((await client.records("any", { playerId: ann.id })).player_key, player_key);
});

test("in Node each name is a guest, and racing calls make one", async () => {
  const guests = ["Ann", "Ann", "Bob"].map((name) => new Vingtun(url).guest(publicKey, { name }));
  const [ann, again, bob] = await Promise.all(guests);
  assert.deepEqual([ann.id === again.id, ann.id === bob.id], [true, false]);
  assert.equal((await device().player(bob.token)).id, bob.id);
  assert.equal((await bob.wallet()).balance, 100_000);
  await assert.rejects(device().guest(process.env.KEY), /public key/);
});

test("a refused name binds nothing, and a service that was reset gives a new guest new pins", async () => {
  const client = device(memoryStore(), { guestPerName: false });
  await assert.rejects(client.guest(publicKey, { name: "" }), { code: "invalid_request" });
  await client.trust(OTHER_KEY);
  await client.adoptGuest(publicKey, `vpt_74657374_${"0".repeat(40)}`);
  await call("PUT", "/v1/rooms/reset", { game: "permanent_bank" });
  const seat = await (await client.guest(publicKey, { name: "Ann" })).join("reset");
  assert.equal((await seat.verify()).signature, "pinned");
});

test("a guest whom the service disowns for a time has their wallet again afterwards", async () => {
  const client = device();
  const ann = await client.guest(publicKey);
  const disowning = (token) =>
    intercept(({ init }, forward) =>
      init.headers.Authorization === `Bearer ${token}` ? refusal(401, "unauthorized") : forward(),
    );
  disowning(ann.token);
  await assert.rejects(client.findGuest(publicKey), { status: 401 });
  assert.equal(await client.findGuest(publicKey), null);
  const standIn = await client.guest(publicKey);
  assert.notEqual(standIn.id, ann.id);
  disowning(standIn.token);
  assert.equal((await client.guest(publicKey)).id, ann.id);
});

test("printing a player or a seat shows no token", async () => {
  const table = await newTable(1);
  for (const each of [await device().guest(publicKey), await table.open(1)])
    assert.ok(!`${inspect(each, { depth: 9 })}${JSON.stringify(each)}`.includes(each.token));
});

test("the file store loses no update between processes", async () => {
  const folder = mkdtempSync(`${process.env.XDG_STATE_HOME}/counter-`);
  const script = `const { fileStore } = await import(process.argv[1]);
    for (let n = 0; n < 40; n++) await fileStore(process.argv[2]).update("n", (it = 0) => it + 1);`;
  const library = new URL("../../../clients/js/node.js", import.meta.url).href;
  const flags = ["--input-type=module", "-e", script, library, folder];
  await Promise.all([1, 2, 3].map(() => promisify(execFile)(process.execPath, flags)));
  assert.equal(await fileStore(folder).update("n", (it) => it), 120);
});
