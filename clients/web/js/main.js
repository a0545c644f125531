// Vingtun's reference client. It draws the view and offers its actions, and the library checks them.

import { takeOverEarlierData } from "./earlier.js";
import { Guest } from "./home/guest.js";
import { Home } from "./home/home.js";
import { drawSignpost } from "./home/signpost.js";
import { receiveWallet } from "./home/wallets.js";
import { hideWalletToken, readLink } from "./links.js";
import { Session } from "./session.js";
import { storageWorks } from "./storage.js";

addEventListener("hashchange", () => location.reload());
// A page that comes back from the browser's cache would show an old wallet, or an old hand.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

const opened = readLink(location.hash);
hideWalletToken();
follow(opened).catch((error) => {
  drawSignpost("broken");
  reportError(error);
});

/** @param {import("./links.js").Link} link */
async function follow(link) {
  // A proof needs nothing kept.
  if (link.to === "proof") return (await import("./proof/page.js")).showProof(location.href);
  if (!(await storageWorks())) return drawSignpost("no_storage");
  const lastKey = Guest.lastKey();
  await takeOverEarlierData("key" in link ? link.key : (lastKey ?? undefined));
  if (link.to === "table") return openTable(link);
  if (link.to === "home") return new Home(new Guest(link.key), link).run();
  if (link.to === "wallet") {
    const guest = new Guest(link.key);
    return (await receiveWallet(guest, link.token)) && new Home(guest).run();
  }
  if (link.to === "nowhere" && lastKey) return new Home(new Guest(lastKey)).run();
  drawSignpost(link.to);
}

/** @param {import("./links.js").TableLink} link */
async function openTable({ tableId, tokens, share, otherwise }) {
  const session = Session.open(tableId, tokens);
  // Most of the code is the table's, which the other pages need not wait for.
  if (session.token) return (await import("./table/page.js")).enterTable(session, share);
  if (otherwise) return new Home(new Guest(otherwise.key), otherwise).run();
  drawSignpost("only_address");
}
