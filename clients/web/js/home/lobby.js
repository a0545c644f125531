// Reading all that the home page shows.

import { VingtunError } from "../library.js";
import { notify } from "../notices.js";
import { ONCE, vingtun } from "../service.js";

const LEADERS = 10;

/**
 * @typedef {object} Lobby A visitor who has not yet played has only rooms, and any invitation.
 * @property {Room[]} rooms
 * @property {Schemas["RoomTable"] | null} [invited] Null if that table has ended.
 * @property {import("../library.js").Player} [player]
 * @property {Wallet} [wallet]
 * @property {Schemas["RankedPlayer"][]} [leaders]
 * @property {Schemas["Player"]} [me] Missing while the books are behind.
 * @property {boolean} [otherWallets] Whether this browser has more guests of this app.
 */

/**
 * @param {import("./guest.js").Guest} guest
 * @param {import("../links.js").Invitation} [invitation]
 * @returns {Promise<Lobby>}
 */
export async function readLobby(guest, invitation) {
  const player = await guest.find().catch((error) => {
    // Unless it is the link's own key that is refused, which the next read finds out.
    if (error.status !== 401) throw error;
    return error;
  });
  if (!player || player instanceof VingtunError) {
    const rooms = await guest.rooms();
    if (player) notify("link", "The server no longer knows your guest, so you will start again.");
    return { rooms, invited: invitation && (await guest.lookAt(invitation)) };
  }
  const [wallet, rooms, leaders, me, invited, tokens] = await Promise.all([
    player.wallet(),
    player.rooms(),
    player.leaderboard({ limit: LEADERS }),
    // Seats are read from the books, which may be behind. "Play" finds a seat even so.
    player.request("GET", "/v1/players/me", ONCE).catch(() => undefined),
    invitation && guest.lookAt(invitation, player.token),
    vingtun.guestTokens(guest.key),
  ]);
  return { player, wallet, rooms, leaders, me, invited, otherWallets: tokens.length > 1 };
}
