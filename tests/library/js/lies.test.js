import assert from "node:assert/strict";
import { test } from "node:test";
import { Cheating, memoryStore } from "../../../clients/js/node.js";
import { call, device, intercept, JOINT, newTable, playUntil } from "./house.js";

const OTHER_KEY = "vingtun+cba1a1b7+AQl8hD8z9TkIqwgIOQ+3LagXJStMUf9HZwTkIliQvpjh";
const other = (card) => (card[1] === "C" ? `${card[0]}D` : `${card[0]}C`);

/** Every view that is fetched is changed on its way. */
function showing(table, lie) {
  return intercept(async ({ path, search }, forward) => {
    if (path !== table.path || search) return forward();
    const view = await (await forward()).json();
    lie(view, view.seats[0]?.hands[0], view.you?.prompt);
    return Response.json(view);
  });
}

async function assertCaught(table, lies, seat = 1) {
  for (const [words, lie] of lies) {
    const [client, requests] = [device(), showing(table, lie)];
    const error = await table.open(seat, client).catch((it) => it);
    assert.ok(error instanceof Cheating, `${lie} was believed`);
    assert.match(error.detail, new RegExp(words));
    assert.ok(requests.every(({ body }) => !body));
    assert.deepEqual((await client.records(table.id)).cheating, error.evidence);
    assert.deepEqual(JSON.parse(JSON.stringify(error.evidence)), error.evidence);
  }
}

async function atAHand(options) {
  const table = await newTable(1, { starting_chips: 10_000, ...options });
  const seat = await table.open(1);
  await playUntil(seat, ({ you }) => you.prompt?.kind === "hand");
  return { table, seat };
}

for (const options of [JOINT, { next_round_seconds: 0, max_rounds: 100 }])
  test(`each lie in the view of a hand is caught, with ${Object.keys(options)}`, async () => {
    const { table } = await atAHand(options);
    await assertCaught(table, [
      ["option dealer_hits", (view) => Object.assign(view.options, { dealer_hits_soft_17: true })],
      ["option natural_pays", (view) => Object.assign(view.options, { natural_pays: "6:5" })],
      ["option wallet", (view) => Object.assign(view.options, { wallet: true })],
      ["option decks", (view) => delete view.options.decks],
      ["game", (view) => Object.assign(view, { game: "rotating_bank" })],
      ["round", (view) => view.round++],
      ["rounds_left", (view) => Object.assign(view, { rounds_left: 1 })],
      ["phase", (view) => Object.assign(view, { phase: "staking" })],
      ["closed", (view) => Object.assign(view, { status: "closed" })],
      ["pack", (view) => view.pack.remaining--],
      ["cards of the dealer", ({ dealer }) => dealer.cards.splice(0, 1, other(dealer.cards[0]))],
      ["cards of the dealer", ({ dealer }) => dealer.cards.splice(1, 1, "TC")],
      ["cards of seat 1", (_, { cards }) => cards.splice(0, 1, other(cards[0]))],
      ["total", (_, hand) => hand.total++],
      ["total", (_, hand) => Object.assign(hand, { soft: !hand.soft })],
      ["stake", (_, hand) => hand.stake++],
      ["result", (_, hand) => Object.assign(hand, { outcome: "higher", net: 10 })],
      ["balance", ({ seats }) => seats[0].balance--],
      ["insurance", ({ seats }) => Object.assign(seats[0], { insurance: { stake: 5, net: null } })],
      ["player in seat 1", ({ seats }) => Object.assign(seats[0], { player_id: "p9" })],
      ["choices", (_, __, prompt) => prompt.actions.pop()],
      ["choices", (_, __, prompt) => prompt.actions.push({ type: "surrender" })],
      ["prompt", (_, __, prompt) => prompt.id--],
      ["prompt", (_, __, prompt) => Object.assign(prompt, { deadline: null })],
      ["prompt", (_, __, prompt) => Object.assign(prompt, { hash: "0".repeat(64) })],
      ["prompt", ({ you }) => Object.assign(you, { prompt: null })],
      ["open prompts", (view) => view.waiting_on.pop()],
      ["key", ({ you }) => Object.assign(you, { key: `${"A".repeat(43)}=` })],
      ["did not sign", (view) => Object.assign(view, { receipt: `${view.seq}:${view.hash}` })],
      ["signature", (view) => (view.receipt = view.receipt.replace(/.{9}=$/, "AAAAAAAAA="))],
      ["malformed", (view) => Object.assign(view.seats[0], { hands: [null] })],
    ]);
  });

test("a false limit on a stake, and a share asked for before the commitment, are caught", async () => {
  await assertCaught(await newTable(1), [
    ["choices", (_, __, { actions }) => (actions[0].max -= 2)],
    [
      "prompt",
      (_, __, prompt) => Object.assign(prompt, { kind: "cut", actions: [{ type: "cut" }] }),
    ],
  ]);
});

test("a seat that the log gives to another player is caught", async () => {
  const table = await newTable(1);
  const opening = device().seat(table.id, table.tokens[1], { playerId: "ann" });
  await assert.rejects(opening, { code: "cheating", detail: /another player/ });
});

test("in a long log, false options are caught by event 1, and a false balance after a reload", async () => {
  const [table, client] = [await newTable(1), device()];
  await playUntil(await table.open(1), ({ seq }) => seq > 330);
  const requests = intercept();
  await playUntil(await table.open(1, client), ({ seq }) => seq > 360);
  assert.ok(requests.some(({ search }) => search === "?at=1"));
  assert.match((await client.records(table.id)).receipts[0], /^1:/);
  await assertCaught(table, [["option decks", ({ options }) => options.decks++]]);
  // The balance began before the events that are read, but this device remembers it.
  showing(table, ({ seats }) => (seats[0].balance += 2));
  await assert.rejects(table.open(1, client), { code: "cheating", detail: /balance/ });
});

test("a face-down card must turn out as it was shown, even after a reload", async () => {
  const stacked_packs = [["JS"], ["2C", "TC", "TD", "8C", "9D"]];
  const table = await newTable(2, { auto_cut: true, stacked_packs }, "rotating_bank");
  const [banker, client] = [await table.open(1), device()];
  await banker.act("deal");
  const lie = (text) => text.replace(/"(cards":\[|card":)"TD"/g, '"$1"KD"');
  intercept(async ({ path }, forward) =>
    path.endsWith("stream") ? forward() : new Response(lie(await (await forward()).text())),
  );
  assert.deepEqual((await table.open(2, client)).view.seats[1].hands[0].cards, ["KD"]);
  intercept();
  await table.order("void_round");
  await assert.rejects(table.open(2, client), { code: "cheating", detail: /as KD, and is now TD/ });
});

test("a stake that is logged as raised gets no share, and the seat can still leave", async () => {
  const table = await newTable(1, { ...JOINT, signed_moves: false });
  const seat = await table.open(1);
  const requests = intercept(({ body }, forward) =>
    forward(body?.pledge && { body: JSON.stringify({ ...body, amount: 100 }) }),
  );
  await assert.rejects(seat.act("stake", { amount: 10 }), { detail: /not as you sent it/ });
  await assert.rejects(
    playUntil(seat, () => true),
    Cheating,
  );
  await seat.leave();
  const sent = requests.flatMap(({ body }) => body?.type ?? []);
  assert.deepEqual([sent, (await table.view()).seats], [["stake", "leave"], []]);
});

test("nothing is signed for a house that drops set_key", async () => {
  const table = await newTable(1);
  const seat = await table.open(1);
  const requests = intercept(async ({ body }, forward) =>
    body ? Response.json({ events: [], table: await table.view(1) }) : forward(),
  );
  assert.equal((await seat.act("stake", { amount: 10 })).overtaken, true);
  assert.ok(requests.every(({ body }) => !body?.prompt_id));
});

test("events that are not the signed ones are asked for again, and never passed on", async () => {
  const table = await newTable(2);
  const seat = await table.open(1);
  intercept(async ({ body }, forward) => {
    if (!body) return forward();
    const reply = await (await forward()).json();
    reply.events[0].data.seat = 2;
    return Response.json(reply);
  });
  const { events } = await seat.act("sit_out");
  await playUntil(seat, () => true);
  for (const each of [events, seat.events]) assert.equal(each[0].data.seat, 1);
});

test("a key that is not pinned is an error until it is trusted", async () => {
  const [table, client] = [await newTable(1), device()];
  await client.trust(OTHER_KEY);
  const { keys } = await call("GET", "/v1/signing-keys");
  await assert.rejects(table.open(1, client), { code: "untrusted_key", key: keys[0] });
  const { verdict, signing_key } = await client.verify(table.id, table.tokens[1]);
  assert.deepEqual([verdict, signing_key], ["unreadable", keys[0]]);
  await client.trust(keys[0]);
  assert.equal((await (await table.open(1, client)).verify()).signature, "pinned");
});

test("a receipt that the log contradicts, or does not reach, is a change of history", async () => {
  for (const seq of [2, 999]) {
    const [table, client] = [await newTable(1), device(memoryStore())];
    const kept = `${seq}:${"0".repeat(64)}`;
    await client.keepReceipts(table.id, [kept]);
    const seat = await table.open(1, client);
    const receipts = [kept, seat.view.receipt];
    await assert.rejects(
      playUntil(seat, () => true),
      { code: "history_changed", receipts },
    );
    await playUntil(seat, ({ round }) => round === 2);
    assert.match((await seat.verify()).fault.detail, /History was lost or changed/);
  }
});
