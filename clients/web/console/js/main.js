// The console: signing in and out, its frame, and which screen an address shows.

import { button, el, fill, part } from "../../js/dom.js";
import { address, go, here } from "./address.js";
import { auditScreen, auditsScreen } from "./books/audits.js";
import { ledgerScreen, walletsScreen } from "./books/entries.js";
import { webhookScreen, webhooksScreen } from "./books/webhooks.js";
import { closeQuestion } from "./parts/asking.js";
import { empty, heading } from "./parts/layout.js";
import { playerScreen } from "./players/player.js";
import { searchScreen } from "./players/search.js";
import { roomScreen } from "./rooms/form.js";
import { roomsScreen } from "./rooms/list.js";
import { forgetKey, me, sessionNews } from "./session.js";
import { REFUSED, showSignIn } from "./sign-in.js";
import { tablesScreen } from "./tables/list.js";
import { roundScreen } from "./tables/round.js";
import { tableScreen } from "./tables/table.js";
import { todayScreen } from "./today.js";

/** @type {Record<string, import("./address.js").Screen>} */
const ROUTES = {
  today: todayScreen,
  players: searchScreen,
  "players/*": playerScreen,
  tables: tablesScreen,
  "tables/*": tableScreen,
  "tables/*/rounds/*": roundScreen,
  rooms: roomsScreen,
  "rooms/new": roomScreen,
  "rooms/*/edit": roomScreen,
  books: walletsScreen,
  "books/ledger": ledgerScreen,
  "books/audits": auditsScreen,
  "books/audits/*": auditScreen,
  "books/webhooks": webhooksScreen,
  "books/webhooks/*": webhookScreen,
};
const SECTIONS = ["Today", "Players", "Tables", "Rooms", "Books"];

let showing = new AbortController();

function leaveScreen() {
  showing.abort();
  showing = new AbortController();
  closeQuestion();
}

/** Each visit gets new elements, so a slow answer can only fill those of a screen that has gone. */
function showScreen() {
  const main = document.querySelector("#screen");
  if (!main) return;
  leaveScreen();
  const { parts, query } = here();
  parts[0] ||= "today";
  const route = Object.keys(ROUTES).find((each) => {
    const wanted = each.split("/");
    return (
      wanted.length === parts.length && wanted.every((it, at) => [parts[at], "*"].includes(it))
    );
  });
  const ids = parts.filter((_, at) => route?.split("/")[at] === "*");
  const screen = route ? ROUTES[route] : nowhere;
  fill(main, ...screen({ ids, query, signal: showing.signal }));
  for (const link of document.querySelectorAll("#sections a"))
    link.ariaCurrent = link.getAttribute("href") === address([parts[0]]) ? "page" : null;
  document.title = `${SECTIONS.find((it) => it.toLowerCase() === parts[0]) ?? "Console"} · ${me.app} · Vingtun`;
  scrollTo({ top: 0 });
  const first = main.querySelector("[data-first]") ?? main.querySelector("h2");
  /** @type {HTMLElement} */ (first).focus({ preventScroll: true });
}

const nowhere = () => [
  heading("No such screen"),
  empty("The address is not one of the console's."),
];

function showFrame() {
  const links = SECTIONS.map((name) => el("a", { href: address([name.toLowerCase()]) }, name));
  const role = me.role === "operator" ? "Operator" : "Auditor";
  fill(
    part("#frame"),
    el(
      "div",
      { id: "rail" },
      el("h1", {}, "Vingtun"),
      el("nav", { id: "sections", "aria-label": "Sections" }, ...links),
      el(
        "p",
        { id: "who", title: `Key ${me.id}` },
        el("b", {}, me.app),
        el("small", {}, me.sandbox ? `${role}, sandbox` : role),
      ),
      button("Sign out", () => signOut(), { class: "quiet" }),
    ),
    el("main", { id: "screen" }),
  );
  showScreen();
}

/** @param {string} [why] Without one it was asked for, and the next key may be another app's. */
function signOut(why) {
  leaveScreen();
  forgetKey();
  fill(part("#done"));
  if (!why) history.replaceState(null, "", location.pathname);
  showSignIn(showFrame, why);
}

/** @param {KeyboardEvent} event */
function searchOnSlash(event) {
  const typing = event.target instanceof Element && event.target.closest("input, select, dialog");
  if (event.key !== "/" || typing || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (here().parts.join("/") === "players") part("[data-first]")?.focus();
  else go(address(["players"]));
}

addEventListener("hashchange", showScreen);
addEventListener("keydown", searchOnSlash);
sessionNews.addEventListener("refused", () => signOut(REFUSED));
showSignIn(showFrame);
