// The command that checks a saved file with no help from this page.

import { el } from "../dom.js";

/**
 * @param {string} name Of a file that the browser has saved.
 * @param {(string | false | null | undefined)[]} options
 */
export function commandElement(name, options) {
  // Each came from the server and is bound for a shell, so nothing of another form gets in.
  const safe = [`~/Downloads/${name}`, ...options].filter((it) => it && /^~?[\w.:+/=-]+$/.test(it));
  const told =
    "To check it without this page, run this in a checkout of Vingtun that make run has set up. Change the folder if your browser saves elsewhere.";
  const command = `.venv/bin/vingtun verify ${safe.join(" \\\n  ")}`;
  return [el("p", {}, told), el("pre", { class: "command", tabindex: 0 }, command)];
}
