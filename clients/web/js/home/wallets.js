// Carrying a wallet to another device by a link, and having more than one wallet in a browser.

import { button, el } from "../dom.js";
import { VingtunError } from "../library.js";
import { notify } from "../notices.js";
import { backOff, ONCE, vingtun } from "../service.js";
import { linkTo } from "../session.js";
import { LAST_NAME, NAME_UNSENT, save } from "../storage.js";
import { count } from "../words/plain.js";
import { copyLink, onlyHere } from "./copying.js";
import { closeSheet, inSheet, openSheet, ways } from "./sheet.js";
import { drawSignpost, showSign } from "./signpost.js";

const SIGNING =
  "Each device signs its own moves. So finish a round on the device where you staked, and expect Verify to point out moves that the other one signed.";

/** @typedef {import("./guest.js").Guest} Guest */
/** @typedef {{ token: string, name: string | null, chips: number }} Holding */

/**
 * @param {Guest} guest
 * @param {import("../library.js").Player} player
 */
export function offerWalletLink(guest, player) {
  const title = "Your wallet on another device";
  const warning = () =>
    el(
      "p",
      { class: "warning" },
      el("b", {}, "Anyone who has this link can play as you, and spend your chips. "),
      "Send it only to yourself. You cannot take it back.",
    );
  const show = () => {
    const value = linkTo({ key: guest.key, wallet: player.token });
    const field = el("input", { readonly: true, value, "aria-label": "Your wallet's link" });
    const said = el("p", { role: "status" }, "Open it on the other device.");
    const copy = async () => {
      said.textContent = (await copyLink(field)) ? "Copied." : "It is selected. Copy it by hand.";
    };
    openSheet(
      title,
      warning(),
      field,
      said,
      onlyHere(),
      ways("Done", button("Copy the link", copy)),
    );
  };
  openSheet(
    title,
    el(
      "p",
      {},
      "Only this browser has your wallet, and Safari forgets a site after a week away. A link opens the wallet anywhere, so keep one somewhere safe.",
    ),
    warning(),
    el("p", { class: "help" }, SIGNING),
    ways("Cancel", button("Show the link", show)),
  );
}

/**
 * Ask before taking a link's wallet, since anyone can send one. Nothing is stored until then.
 * @param {Guest} guest
 * @param {string} token
 * @returns {Promise<boolean>} Whether to go on to the home page.
 */
export async function receiveWallet(guest, token) {
  try {
    const [offered, own] = await patiently(() =>
      Promise.all([holdingOf(token), ownHolding(guest)]),
    );
    if (own?.token === token) notify("link", "This device already has that wallet.");
    else if (await askToTake(offered, own)) await patiently(() => choose(guest, offered));
    return true;
  } catch (error) {
    if (!(error instanceof VingtunError)) throw error;
    drawSignpost("wallet_ended");
    return false;
  }
}

/**
 * @param {Guest} guest
 * @param {import("../library.js").Player} player
 * @param {() => Promise<void>} changed
 */
export async function askWhichWallet(guest, player, changed) {
  const tokens = await vingtun.guestTokens(guest.key);
  const found = await Promise.all(tokens.map((token) => holdingOf(token).catch(unlessRefused)));
  const rows = found.flatMap((holding) => {
    if (!holding) return [];
    const use = async () => {
      await choose(guest, holding);
      closeSheet();
      await changed();
    };
    const inUse = holding.token === player.token;
    const way = inUse ? el("span", {}, "In use") : button("Use this one", () => inSheet(use));
    return holdingRow(holding, way);
  });
  openSheet("Wallets in this browser", ...rows, ways("Close"));
}

/**
 * @param {Holding} offered
 * @param {Holding | undefined} own
 * @returns {Promise<boolean>}
 */
function askToTake(offered, own) {
  return new Promise((resolve) => {
    const keep = () => resolve(false);
    showSign(
      "Use this wallet here?",
      holdingRow(offered, el("span", {}, "From the link")),
      own && holdingRow(own, el("span", {}, "In use here")),
      own &&
        el("p", {}, "Neither is lost. “Switch wallet” on the home page brings the other back."),
      el(
        "p",
        {},
        "Go on only if you made the link yourself, and this device is yours. Anyone who uses it can then spend those chips.",
      ),
      el(
        "div",
        { class: "moves" },
        button("Use the link's wallet", () => resolve(true)),
        button(own ? "Keep the one in use" : "Not now", keep, { class: "second" }),
      ),
      el("p", { class: "help" }, SIGNING),
    );
  });
}

/**
 * @param {Holding} holding
 * @param {HTMLElement} aside
 */
function holdingRow({ name, chips }, aside) {
  const whose = el("p", {}, el("bdi", {}, name ?? "A guest"), el("b", {}, count(chips, "chip")));
  return el("div", { class: "holding" }, whose, aside);
}

/**
 * @param {Guest} guest
 * @param {Holding} holding
 */
async function choose(guest, { token, name }) {
  await vingtun.chooseGuest(guest.key, token);
  save(LAST_NAME, name);
  save(NAME_UNSENT, false);
}

/**
 * @param {string} token
 * @returns {Promise<Holding>}
 */
async function holdingOf(token) {
  const [{ balance, in_play }, me] = await Promise.all([
    vingtun.request("GET", "/v1/players/me/wallet", { token }),
    // The name comes with the books, which may be behind.
    vingtun.request("GET", "/v1/players/me", { token, ...ONCE }).catch(() => null),
  ]);
  return { token, name: me?.name ?? null, chips: balance + in_play };
}

/** @param {Guest} guest */
async function ownHolding(guest) {
  const player = await guest.find().catch(unlessRefused);
  return player ? holdingOf(player.token) : undefined;
}

/** @param {Failure} error */
function unlessRefused(error) {
  if (error.status !== 401) throw error;
  return null;
}

/**
 * The token has left the address, so a reload would not bring it back.
 * @template T
 * @param {() => Promise<T>} work
 */
async function patiently(work) {
  for (let failures = 1; ; failures++) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof VingtunError) || !error.transient) throw error;
      await backOff(failures, error);
    }
  }
}
