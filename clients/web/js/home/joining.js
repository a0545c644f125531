// Taking a seat in a room, from the home page or after a game, and going to it.

import { VingtunError } from "../library.js";
import { goTo } from "../session.js";
import { LAST_NAME, NAME_UNSENT, save } from "../storage.js";
import { Told, tryAgainWords } from "../words/troubles.js";

const DAY_MILLIS = 86_400_000;

/** @typedef {import("../library.js").Player} Player */
/** @typedef {import("./guest.js").Guest} Guest */
/** @typedef {Schemas["NewRoomSeat"]} Wish */
/** @typedef {{ options: Options, buy_in: Schemas["BuyInRange"], bots: number }} Terms */

/**
 * What a seat would cost this wallet: the usual sum, or all that there is.
 * @param {Terms} terms A room's, or one table's.
 * @param {Wallet} wallet
 * @returns {number | undefined} Nothing where the room gives the chips.
 */
export function buyIn({ options, buy_in }, { balance }) {
  return options.wallet ? Math.max(Math.min(buy_in.default, balance), buy_in.min) : undefined;
}

/**
 * @param {Guest} guest
 * @param {Player} player
 * @param {string} room
 * @param {Terms} terms Before any of a host's choices.
 * @param {Wish} wish
 */
export async function sitDown(guest, player, room, terms, wish) {
  const hosted = withChoices(terms, wish);
  const buy_in = buyIn(hosted, await player.wallet());
  const seat = await join(player, room, { ...wish, buy_in }).catch(async (error) => {
    if (error.code !== "loss_limit_reached") throw error;
    // A limit below the usual buy-in must not shut a player out.
    const allowed = await leftToLose(player, error.problem.retry_at);
    if (allowed < Math.max(hosted.buy_in.min, 1)) throw error;
    return join(player, room, { ...wish, buy_in: Math.min(allowed, buy_in ?? allowed) });
  });
  if (wish.name) {
    save(LAST_NAME, wish.name);
    save(NAME_UNSENT, false);
  }
  const host = Boolean(wish.new_table);
  const friends = host || wish.table_id ? { host, bots: hosted.bots } : undefined;
  goTo(guest.keepSeat(seat, friends).address({ share: host }));
}

/**
 * Go back to a seat, which may have been taken on another device.
 * @param {Guest} guest
 * @param {Player} player
 * @param {string} room
 */
export async function resume(guest, player, room) {
  const seat = await join(player, room, { resume_only: true });
  const table = await guest
    .lookAt({ room, tableId: seat.table_id }, player.token)
    .catch(() => null);
  const friends = table?.for_friends ? { host: false, bots: table.bots } : undefined;
  goTo(guest.keepSeat(seat, friends).address());
}

/**
 * With friends, that is at their table. If it has ended, a host gets a new one like it.
 * The home page says why, if the room or the guest has gone, or the wallet is empty.
 * @param {Guest} guest
 * @param {View} view Of the table that was left.
 * @param {import("../session.js").Friends} [friends]
 */
export async function playAgain(guest, view, friends) {
  const player = await guest.find();
  if (!player) return goTo(guest.link());
  const [rooms, wallet] = await Promise.all([player.rooms(), player.wallet()]);
  const room = rooms.find(({ name }) => name === view.room);
  if (!room?.open || (buyIn(room, wallet) ?? 0) > wallet.balance) return goTo(guest.link());
  if (!friends) return sitDown(guest, player, room.name, room, {});
  const table = await guest.lookAt({ room: room.name, tableId: view.id }, player.token);
  // A friend who is not the host is refused, rather than sent to wait alone at a new table.
  if (table || !friends.host)
    return sitDown(guest, player, room.name, table ?? room, { table_id: view.id });
  const settable = Object.entries(view.game === room.game ? view.options : {});
  const options = Object.fromEntries(settable.filter(([it]) => room.host_may_set.includes(it)));
  const bots = room.host_may_set.includes("bots") ? friends.bots : undefined;
  await sitDown(guest, player, room.name, room, { new_table: true, options, bots });
}

/**
 * @param {Terms} terms
 * @param {Wish} wish
 * @returns {Terms}
 */
function withChoices({ options: usual, buy_in, bots }, wish) {
  const options = /** @type {Options} */ ({ ...usual, ...wish.options });
  const min = Math.max(buy_in.min, options.min_stake);
  const chosen = wish.options?.starting_chips ?? buy_in.default;
  return { options, buy_in: { ...buy_in, min, default: chosen }, bots: wish.bots ?? bots };
}

/**
 * @param {Player} player
 * @param {string} room
 * @param {Wish} body
 * @returns {Promise<Schemas["RoomSeat"]>}
 */
function join(player, room, body) {
  const path = `/v1/rooms/${encodeURIComponent(room)}/seats`;
  return player.request("POST", path, { body }).catch((error) => {
    const words = error instanceof VingtunError && joinWords(error, body);
    throw words ? new Told(words) : error;
  });
}

/**
 * Those refusals that mean something of their own in a join.
 * @param {Failure} error
 * @param {Wish} wish
 */
function joinWords(error, { table_id }) {
  const { code, retryAfter = 0 } = error;
  if (code === "already_seated")
    return "You have a seat at another table of this game. Go back and leave that one first.";
  // The library has already waited out any shorter limit.
  if (code === "rate_limited" && retryAfter > 60)
    return `You have opened as many tables as one hour allows. ${tryAgainWords(error)} You can still join others at theirs.`;
  if (!table_id) return;
  if (code === "table_full") return "Your friend's table is full. Try again when someone leaves.";
  if (code === "forbidden") return "You cannot sit at that table again. Choose another game.";
  if (code === "table_closed" || code === "not_found")
    return "Your friend's table takes nobody new just now. Ask them for a new link.";
}

/**
 * How many more chips the player's loss limit lets them take to tables today.
 * @param {Player} player
 * @param {string} dayEnds By the service's clock.
 */
async function leftToLose(player, dayEnds) {
  const since = Date.parse(dayEnds) - DAY_MILLIS;
  const limits = await player.request("GET", "/v1/players/me/limits", { query: { limit: 1 } });
  let [left, cursor] = [limits.daily_loss_limit ?? Infinity, /** @type {string | null} */ (null)];
  do {
    /** @type {Schemas["WalletEntryPage"]} */
    const page = await player.request("GET", "/v1/players/me/wallet/entries", {
      query: { limit: 1000, cursor: cursor ?? undefined },
    });
    for (const { at, reason, amount } of page.entries)
      if (reason !== "adjustment" && Date.parse(at) >= since) left += amount;
    cursor = page.next_cursor;
  } while (cursor);
  return left;
}
