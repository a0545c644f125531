// Vingtun's reference client. It draws the view and offers its actions, and the library checks them.

import { takeOverEarlierData } from "./earlier.js";
import { Guest } from "./home/guest.js";
import { Home } from "./home/home.js";
import { drawSignpost } from "./home/signpost.js";
import { readLink } from "./links.js";
import { Session } from "./session.js";

addEventListener("hashchange", () => location.reload());
// A page that comes back from the browser's cache would show an old wallet, or an old hand.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

const link = readLink(location.hash);
const lastKey = Guest.lastKey();
await takeOverEarlierData(link.to === "home" ? link.key : (lastKey ?? undefined));
if (link.to === "table") {
  const session = Session.open(link.tableId, link.tokens);
  // Most of the code is the table's, which the other pages need not wait for.
  (await import("./table/page.js")).enterTable(session, link.share);
} else if (link.to === "home") new Home(new Guest(link.key), link).run();
else if (link.to === "nowhere" && lastKey) new Home(new Guest(lastKey)).run();
else drawSignpost(link.to);
