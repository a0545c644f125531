import assert from "node:assert/strict";
import { test } from "node:test";
import { memoryStore, verifyLog } from "../../../clients/js/node.js";
import { call, choice, device, intercept, JOINT, newTable, playUntil, refusal } from "./house.js";

const never = () => false;
const moves = (requests) => requests.flatMap(({ body }) => (body?.prompt_id ? body : []));

test("two players play protected rounds, and see no share's prompt and no prompt twice", async () => {
  const table = await newTable(2, { ...JOINT, max_rounds: 5 });
  const seats = [await table.open(1), await table.open(2), await table.open(0)];
  const play = async (seat) => {
    const [prompts, seqs] = [[], []];
    await playUntil(seat, (view) => {
      prompts.push(...(view.you?.prompt ? [view.you.prompt] : []));
      seqs.push(...seat.events.map(({ seq }) => seq));
    });
    assert.equal(new Set(prompts.map(({ id }) => id)).size, prompts.length);
    assert.ok(prompts.every(({ kind }) => kind !== "cut"));
    assert.deepEqual(seqs, (await table.events()).map(({ seq }) => seq).slice(-seqs.length || 1));
    assert.equal(seqs.at(-1), (await table.view()).seq);
    return seat.verify();
  };
  const [one, two, watcher] = await Promise.all(seats.map(play));
  for (const report of [one, two]) {
    const { verdict, signature, rounds_played, rounds_protected, marks } = report;
    assert.deepEqual(
      [verdict, signature, rounds_played, rounds_protected, marks.count],
      ["sound", "pinned", 5, 5, 0],
    );
  }
  assert.deepEqual(one.player_keys, { count: 1, first: [seats[0].publicKey] });
  assert.deepEqual([watcher.verdict, watcher.player_id], ["sound", null]);

  const saved = await device().log(table.id, table.tokens[0]);
  const given = { playerId: "p1", playerKeys: [seats[1].publicKey] };
  const { signature, rounds_protected, marks } = await verifyLog(saved, given);
  assert.deepEqual(
    [signature, rounds_protected, marks.first[0].kind],
    ["unpinned", 0, "other_key"],
  );
});

for (const [name, game, options] of [
  ["the private game", "rotating_bank", {}],
  ["the private game, signed", "rotating_bank", { signed_moves: true }],
  ["a plain casino table", "permanent_bank", { next_round_seconds: 0 }],
  ["an unsigned joint cut", "permanent_bank", { ...JOINT, signed_moves: false }],
])
  test(`${name} is played, and every cut has fresh entropy`, async () => {
    const table = await newTable(2, { ...options, max_rounds: 3 }, game);
    const seats = [await table.open(1), await table.open(2)];
    await Promise.all(seats.map((seat) => playUntil(seat, never)));
    const cuts = (await table.events()).filter(({ type }) => type === "pack_cut");
    const entropies = new Set(cuts.map(({ data }) => data.entropy).filter(Boolean));
    assert.ok(cuts.length > 0 && entropies.size === cuts.length);
    const { verdict, marks } = await seats[0].verify();
    assert.equal(verdict, "sound");
    assert.ok(marks.first.every(({ kind }) => kind === "no_own_entropy"));
  });

test("a seat that is dealt a card before its first prompt has its key by then", async () => {
  const options = { signed_moves: true, auto_cut: true, max_rounds: 1 };
  const table = await newTable(3, options, "rotating_bank");
  const seats = await Promise.all([1, 2, 3].map((seat) => table.open(seat)));
  await Promise.all(seats.map((seat) => playUntil(seat, never)));
  const { marks } = await (await table.open(0)).verify();
  assert.ok(marks.first.every(({ kind }) => kind !== "key_changed"));
});

test("an illegal or out-of-range move is a typed error, and binds nothing", async () => {
  const seat = await (await newTable(1)).open(1);
  const requests = intercept();
  for (const [move, code, detail] of [
    [["hit"], "illegal_action", /stake, pass/],
    [["stake"], "invalid_request", /from 10 to 100/],
    [["stake", { amount: 102 }], "invalid_request", /from 10 to 100/],
    [["stake", { amount: "20" }], "invalid_request", /whole number/],
    [["stake", { amount: 25 }], "invalid_request", /multiple of 2/],
    [["pass", { amount: 20 }], "invalid_request", /takes no amount/],
  ])
    await assert.rejects(seat.act(...move), { name: "VingtunError", code, detail });
  assert.deepEqual(requests, []);
  const { overtaken, events } = await seat.act("stake", { amount: 20 });
  assert.deepEqual([overtaken, events[0].data.amount], [false, 20]);
});

test("a prompt stays in view while others move, and a choice never lands on a later one", async () => {
  const table = await newTable(2);
  const [seat, other] = [await table.open(1), await table.open(2)];
  const views = seat[Symbol.asyncIterator]();
  const { prompt } = (await views.next()).value.you;
  await other.act("sit_out");
  assert.deepEqual((await views.next()).value.you.prompt, prompt);
  await table.order("void_round");
  while (seat.view.round < 2) await new Promise((resolve) => setTimeout(resolve, 5));
  assert.equal((await seat.act("stake", { amount: 10 })).overtaken, true);
  assert.equal((await table.view(1)).you.prompt.kind, "stake");
});

test("a move that has just timed out is dropped, and the countdown is by the service's clock", async () => {
  const table = await newTable(1, { ...JOINT, decision_seconds: 1 });
  const realNow = Date.now;
  Date.now = () => 0;
  const seat = await table.open(1);
  const left = seat.secondsLeft();
  Date.now = realNow;
  assert.ok(left === null || (left >= 0 && left <= 1));
  const prompt_id = (await table.events()).find(({ type }) => type === "prompt_opened").seq;
  await call("GET", `${table.path}/events?after=${prompt_id}&wait=20`);
  assert.equal((await seat.act("stake", { prompt_id, amount: 10 })).overtaken, true);
  assert.equal(seat.secondsLeft(), null);
  const inAMinute = new Date(Date.parse(seat.view.now) + 60_000).toJSON();
  assert.ok(seat.secondsLeft(inAMinute) > 0 && seat.secondsLeft(inAMinute) <= 60);
});

test("a house that refuses an answer gets only the same bytes again, from any tab", async () => {
  const [table, store] = [await newTable(1), memoryStore()];
  const [tab, otherTab] = [await table.open(1, device(store)), await table.open(1, device(store))];
  const requests = intercept(({ body }, forward) =>
    body?.prompt_id ? refusal(409, "stale_prompt") : forward(),
  );
  await assert.rejects(tab.act("stake", { amount: 20 }), { code: "stale_prompt", status: 409 });
  assert.deepEqual([tab.view.you.prompt, tab.pending.amount], [null, 20]);
  await assert.rejects(tab.act("stake", { amount: 10 }), { code: "already_answered" });
  await assert.rejects(otherTab.act("pass"), { code: "stale_prompt" });
  await assert.rejects(tab.act("stake", { amount: 20 }), { code: "stale_prompt" });
  assert.equal(new Set(moves(requests).map((it) => JSON.stringify(it))).size, 1);

  // After a reload the stored answer goes unasked.
  intercept();
  const reloaded = await table.open(1, device(store));
  assert.equal(reloaded.view.you.prompt, null);
  await playUntil(reloaded, ({ round }) => round === 2);
  assert.equal((await table.events()).find((it) => it.type === "stake_placed").data.amount, 20);
});

test("an answer that an outage outlasted is sent by the loop, though the table has not moved", async () => {
  const table = await newTable(1, { ...JOINT, max_rounds: 1 });
  const seat = await table.open(1);
  intercept(({ body }, forward) =>
    body?.prompt_id ? refusal(503, "unavailable", { "Retry-After": 3600 }) : forward(),
  );
  await assert.rejects(seat.act("stake", { amount: 20 }), { status: 503 });
  intercept();
  await playUntil(seat, never);
  assert.equal((await seat.verify()).rounds_protected, 1);
});

test("a seller whose chosen bid is withdrawn may choose again", async () => {
  const stacked_packs = [["JS"], ["2C", "TC", "AC", "TD", "TH", "8C", "KC", "9D", "9H"]];
  const options = { signed_moves: true, auto_cut: true, stacked_packs };
  const table = await newTable(4, options, "rotating_bank");
  const seats = await Promise.all([1, 2, 3, 4].map((seat) => table.open(seat)));
  const forSale = ({ waiting_on: [turn], round }) => round > 0 && turn?.kind === "deal";
  await Promise.all(seats.map((seat) => playUntil(seat, forSale)));
  const [first, seller, ...others] = seats;
  await seller.act("sell_bank");
  for (const seat of [first, ...others]) {
    await playUntil(seat, ({ you }) => you.prompt);
    await seat.act("bid", { amount: 5 });
  }
  await playUntil(seller, ({ you }) => you.prompt);
  await first.act("sit_out");
  assert.equal((await seller.act("accept_bid", { seat: 1 })).overtaken, true);
  const { view } = await seller.act("accept_bid", { seat: 3 });
  assert.equal(view.banker, 3);
});

test("leaving ends the loop, a share is opened after a break, and closing keeps the seat", async () => {
  const table = await newTable(2);
  const [seat, other] = [await table.open(1), await table.open(2)];
  for await (const view of seat) {
    await seat.act(...choice(view.you.prompt));
    break;
  }
  await playUntil(other, ({ dealer, round }) => dealer.cards.length || round > 1);
  const waiting = (async () => {
    for await (const _ of other);
  })();
  other.close();
  await waiting;
  await assert.rejects(other.act("sit_out"), /closed/);
  assert.equal((await table.view()).seats.length, 2);

  await other.leave();
  for await (const _ of seat) await seat.leave();
  assert.equal(seat.view.you, null);
  const shares = (await table.events()).filter(({ type }) => type === "share_given");
  assert.ok(shares.length >= 2);
});

test("with no WebCrypto it clears the seat's key, plays with no pledge, and says so", async (t) => {
  const table = await newTable(1, { ...JOINT, max_rounds: 2 });
  await playUntil(await table.open(1), ({ round }) => round === 2);
  t.mock.getter(Object.getPrototypeOf(crypto), "subtle", () => undefined);
  const requests = intercept();
  const seat = await table.open(1);
  await playUntil(seat, never);
  assert.match(seat.unprotected, /HTTPS/);
  assert.deepEqual(requests.find(({ body }) => body).body, { type: "set_key", key: null });
  assert.ok(moves(requests).every(({ pledge, signature }) => !pledge && !signature));
  assert.deepEqual([seat.publicKey, (await seat.verify()).verdict], [null, "unreadable"]);
});
