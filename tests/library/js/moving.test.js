import assert from "node:assert/strict";
import { test } from "node:test";
import { call, device, intercept, playUntil, publicKey } from "./house.js";

let rooms = 0;

/** Two players who wait at two tables of a new room. */
async function apart(t) {
  const room = `pairs${++rooms}`;
  const options = { wallet: true, max_seats: 2 };
  await call("PUT", `/v1/rooms/${room}`, { game: "rotating_bank", options });
  const [players, seats] = [[], []];
  for (let count = 0; count < 4; count++) {
    players.push(await device().guest(publicKey));
    seats.push(await players[count].join(room));
  }
  t.after(() => {
    for (const seat of seats) seat.close();
  });
  for (const gone of [seats[1], seats[3]]) await gone.leave();
  return { room, player: players[0], seats: [seats[0], seats[2]] };
}

test("two loops that wait apart meet, play, and ask no more", async (t) => {
  const { seats } = await apart(t);
  const requests = intercept();
  const play = (seat) =>
    playUntil(seat, (view) => {
      assert.ok(view.you && view.id === seat.tableId);
      return seat.events.some(({ type }) => type === "round_ended");
    });
  assert.ok((await Promise.all(seats.map(play))).every(Boolean));
  assert.equal(seats[0].tableId, seats[1].tableId);
  // Only one of the two cuts the pack. Any other mark would be for a key that was set late.
  const reports = await Promise.all(seats.map((seat) => seat.verify()));
  const kinds = reports.flatMap(({ marks }) => marks.first.map(({ kind }) => kind));
  assert.deepEqual([...new Set(kinds)], ["no_own_entropy"]);
  const lastJoin = requests.findLastIndex(({ body }) => body?.move_only);
  const lastMove = requests.findLastIndex(({ body }) => body?.prompt_id);
  assert.ok(lastJoin >= 0 && lastJoin < lastMove);
});

test("a move whose answer is lost is found again", async (t) => {
  const { player, seats } = await apart(t);
  let lost = 0;
  intercept(async ({ body }, forward) => {
    const reply = await forward();
    if (body?.move_only && reply.status === 201 && ++lost) throw new TypeError("Cut off.");
    return reply;
  });
  const view = await playUntil(seats[0], ({ id, you }) => id === seats[1].tableId || !you);
  assert.deepEqual([Boolean(view.you), lost, (await player.wallet()).at_tables], [true, 1, 100]);
});

test("leaving during a move leaves the new seat", async (t) => {
  const { room, player, seats } = await apart(t);
  let leaving;
  intercept(async ({ body }, forward) => {
    const reply = await forward();
    if (body?.move_only && reply.status === 201) leaving = seats[0].leave();
    return reply;
  });
  for await (const view of seats[0]) if (leaving && !view.you) break;
  await leaving;
  assert.equal(seats[0].tableId, seats[1].tableId);
  await assert.rejects(player.join(room, { resume_only: true }), { code: "player_not_seated" });
});

test("a null in a query is left out", async () => {
  const player = await device().guest(publicKey);
  assert.ok(Array.isArray(await player.leaderboard({ cursor: null, limit: null })));
});
