// "Share this round": a button that fetches a round's proof, and hands over its link. It needs only
// the library, the words for a refusal and css/share.css, so any page can have it.

import { button, download, el, fill } from "../dom.js";
import { VingtunError } from "../library.js";
import { refusalWords } from "../words/troubles.js";

const LOCAL_HOSTS = /^(localhost|127\.[\d.]+|\[::1\])$/;
// Somebody is waiting, and can press again.
const BRIEFLY = { attempts: 3 };

/**
 * @param {import("../library.js").Vingtun} vingtun
 * @param {{ tableId: string, round: number, token: string }} which With any token that may read it.
 */
export function shareRoundElement(vingtun, { tableId, round, token }) {
  const shown = el("div", { "aria-live": "polite" });
  const share = async () => {
    fill(shown, el("p", {}, "Making the link…"));
    try {
      const { link } = await vingtun.proof(tableId, round, token, BRIEFLY);
      handOver(shown, link, `${tableId}-round-${round}.txt`);
    } catch (error) {
      if (!(error instanceof VingtunError)) throw error;
      const sealed = error.code === "seed_sealed";
      const words = `${sealed ? "Not yet." : "That did not work."} ${refusalWords(error)}`;
      fill(shown, el("p", { class: !sealed && "trouble" }, words));
    }
  };
  const asking = button("Share this round", share, { class: "quiet" });
  return el("div", { class: "share-round" }, asking, shown);
}

/**
 * @param {HTMLElement} shown
 * @param {string} link
 * @param {string} fileName
 */
function handOver(shown, link, fileName) {
  const field = el("input", { readonly: true, value: link, "aria-label": "The round's link" });
  const said = el("p", {}, "Anyone with this link can check and replay the round.");
  const copy = async () => {
    said.textContent = (await copied(field)) ? "Copied." : "The link is selected. Copy it by hand.";
  };
  const quiet = { class: "quiet" };
  const local =
    "It opens only on this computer. For someone elsewhere, use an address of this page that they can reach.";
  fill(
    shown,
    said,
    field,
    el(
      "div",
      { class: "ways" },
      button("Copy the link", copy),
      el("a", { class: "button quiet", href: link, target: "_blank" }, "Open it"),
      button("Save as a file", () => download(fileName, `${link}\n`), quiet),
    ),
    el("small", {}, "It shows the round's cards, stakes and players' ids, and holds no token."),
    LOCAL_HOSTS.test(new URL(link).hostname) && el("small", {}, local),
  );
}

/** @param {HTMLInputElement} field */
async function copied(field) {
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
    return true;
  } catch {
    // A page that is served without TLS has no clipboard, but may still copy what is selected.
    return document.execCommand("copy");
  }
}
