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
// A proof is for strangers, whose storage may be blocked.
const lastKey = link.to === "proof" ? null : Guest.lastKey();
if (link.to !== "proof")
  await takeOverEarlierData(link.to === "home" ? link.key : (lastKey ?? undefined));
if (link.to === "proof") await (await import("./proof/page.js")).showProof(location.href);
else if (link.to === "table") {
  const session = Session.open(link.tableId, link.tokens);
  // Most of the code is the table's, which the other pages need not wait for.
  (await import("./table/page.js")).enterTable(session, link.share);
} else if (link.to === "home") new Home(new Guest(link.key), link).run();
else if (link.to === "nowhere" && lastKey) new Home(new Guest(lastKey)).run();
else drawSignpost(link.to);
