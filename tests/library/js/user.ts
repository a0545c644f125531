// A user of the package, which must type-check under --strict. It is never run.

import {
  Cheating,
  type Schemas,
  type Store,
  Vingtun,
  VingtunError,
  verifyLog,
  verifyProof,
} from "vingtun";

const values = new Map<string, unknown>();
const store: Store = {
  async update<T>(name: string, change: (value: T | undefined) => T | undefined) {
    const value = change(values.get(name) as T | undefined);
    values.set(name, value);
    return value;
  },
};

const vingtun = new Vingtun("http://127.0.0.1:8000", { store });
const player = await vingtun.guest("vpk_key", { name: "Ann" });
const seat = await player.join("casino", { buy_in: (await player.wallet()).balance });
try {
  for await (const view of seat) {
    if (view.you?.prompt?.kind === "stake") await seat.act("stake", { amount: 25 });
    for (const offer of view.you?.actions ?? []) await seat.act(offer.type);
    for (const { type, data } of seat.events)
      if (type === "hand_settled") console.log(data.outcome, data.paid, view.dealer?.soft);
  }
} catch (error) {
  if (error instanceof Cheating) console.log(error.evidence.receipts);
  else if (error instanceof VingtunError && error.key) await vingtun.trust(error.key);
}
const { rooms } = await player.request<Schemas["RoomList"]>("GET", "/v1/rooms");
console.log(rooms, (await seat.verify()).luck?.beyond_luck, (await verifyLog("")).verdict);

// @ts-expect-error A stake needs its amount.
await seat.act("stake");
// @ts-expect-error There is no such move.
await seat.act("fold");
// @ts-expect-error There is no such kind of prompt.
console.log(seat.view.you?.prompt?.kind === "bet");
// @ts-expect-error There is no such code.
console.log(new VingtunError("unreachable", "").code === "oops");
const { link } = await new Vingtun("http://127.0.0.1:8000").proof(seat.tableId, 1, seat.token);
console.log((await verifyProof(link)).seats[0]?.net);
