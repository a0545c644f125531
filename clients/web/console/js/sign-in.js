// Asking for a key, and saying what is wrong with one.

import { el, fill, part, pause } from "../../js/dom.js";
import { VingtunError } from "../../js/library.js";
import { forgetKey, signIn, storedKey, troubleWords } from "./session.js";

export const REFUSED =
  "The service does not know this key. It was revoked, or is another service's.";
const WANTED = "The console needs an operator's or an auditor's key, which begins vk_.";
const KEY = /vk_[0-9a-f]{12}_[0-9a-f]{48}/;

/**
 * @param {() => void} enter
 * @param {string} [why]
 */
export async function showSignIn(enter, why) {
  const trouble = el("p", { class: "trouble", role: "alert" }, why);
  // A password's field would have the browser offer to keep the key.
  const field = el("input", { class: "secret", autocomplete: "off", spellcheck: "false" });
  field.setAttribute("autocapitalize", "none");

  /** @param {string} key */
  const tryKey = async (key) => {
    try {
      await signIn(key);
      return enter();
    } catch (error) {
      if (!(error instanceof VingtunError)) throw error;
      trouble.textContent = error.status === 401 ? REFUSED : troubleWords(error);
      return error;
    }
  };

  // After a reload, a service that is away must not cost the tab its key.
  while (storedKey()) {
    const failure = await tryKey(storedKey());
    if (!failure) return;
    if (!failure.transient) forgetKey();
    else {
      trouble.append(" Trying again…");
      fill(part("#frame"), door(trouble));
      await pause(2000);
    }
  }

  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    // It may come as it was printed, in a line such as `export KEY=...`.
    const key = KEY.exec(field.value)?.[0];
    if (key) tryKey(key);
    else trouble.textContent = notAKey(field.value);
  };
  const form = el(
    "form",
    { onsubmit },
    el("label", {}, "Operator or auditor key", field),
    el("button", {}, "Sign in"),
  );
  const help = el(
    "div",
    { class: "help" },
    el("p", {}, "Only this tab keeps the key, until you close it or sign out."),
    el("p", {}, "A key opens one app. This makes one for the practice rooms:"),
    el("code", {}, "vingtun keys create --app vingtun-practice"),
  );
  fill(part("#frame"), door(form, trouble, help));
  field.focus();
}

/** @param {HTMLElement[]} children */
function door(...children) {
  const title = el("h1", {}, "Vingtun ", el("span", {}, "console"));
  return el("main", { id: "door", class: "sheet" }, title, ...children);
}

/** @param {string} text It is never sent anywhere. */
function notAKey(text) {
  if (text.includes("vpk_")) return `That is a public key, which only lets guests play. ${WANTED}`;
  if (/\bvp?t_/.test(text)) return `That is a token, for one player or table. ${WANTED}`;
  if (text.includes("vk_")) return "That key is not whole. Copy all of it again.";
  return WANTED;
}
