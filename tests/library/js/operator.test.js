import assert from "node:assert/strict";
import { test } from "node:test";
import { device, key, publicKey } from "./house.js";

test("a player is found, refunded, limited and erased", async () => {
  const [client, name] = [device(), "Zénobie Quill"];
  const [guest, operator] = [await client.guest(publicKey, { name }), client.operator(key)];
  const { players } = await operator.players({ q: "zenob" });
  assert.deepEqual([players.length, players[0].player_id], [1, guest.id]);

  const refund = { amount: 5, reference: "refund", note: "Sorry, Zénobie" };
  await assert.rejects(operator.adjust("Quill", refund), { code: "not_found" });
  const { balance, applied } = await operator.adjust(guest.id, refund);
  assert.deepEqual([applied, (await operator.adjust(guest.id, refund)).applied], [true, false]);
  const { entries } = await operator.walletEntries({ reason: "adjustment" });
  assert.equal(entries.at(-1).note, refund.note);
  assert.match(await operator.csv("/v1/wallets/entries"), /^id,at,.*"Sorry, Zénobie"/s);

  await guest.setLimits({ daily_loss_limit: 5 });
  const limits = await operator.setLimits(guest.id, { blocked_until: "2100-01-01" });
  assert.deepEqual(
    [(await operator.player(guest.id)).limits, limits.daily_loss_limit],
    [limits, 5],
  );

  await operator.adjust(guest.id, { amount: -balance, reference: "out" });
  await operator.erase(guest.id);
  assert.deepEqual((await operator.players({ q: "zenob" })).players, []);
  await assert.rejects(operator.erase(".."), TypeError);
  const audit = await operator.request("POST", "/v1/audits", { body: {} });
  assert.equal((await operator.audits({ limit: 1 })).audits[0].id, audit.id);
});
