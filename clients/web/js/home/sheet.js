// The home page's one dialog, in which it asks before it acts.

import { button, el, fill } from "../dom.js";
import { refusalWords } from "../words/troubles.js";

const dialog = el("dialog", { id: "sheet", "aria-labelledby": "sheet-title" });
const trouble = el("p", { class: "trouble", role: "alert" });
// It may have shown a wallet's link.
dialog.addEventListener("close", () => dialog.open || dialog.replaceChildren());

/**
 * @param {string} title It takes the focus, so that a second press of Enter confirms nothing.
 * @param {import("../dom.js").Child[]} children The last is the row of buttons.
 */
export function openSheet(title, ...children) {
  const heading = el("h2", { id: "sheet-title", tabindex: -1 }, title);
  const buttons = children.pop();
  fill(dialog, heading, ...children, fill(trouble), buttons);
  if (!dialog.open) document.body.appendChild(dialog).showModal();
  heading.focus();
}

export function closeSheet() {
  dialog.close();
}

/**
 * @param {string} cancel The label of the button that closes the sheet.
 * @param {import("../dom.js").Child[]} others
 */
export function ways(cancel, ...others) {
  return el("div", { class: "moves" }, button(cancel, closeSheet, { class: "second" }), ...others);
}

/** @param {() => Promise<unknown>} work One at a time. If it fails, the sheet says why. */
export async function inSheet(work) {
  if (dialog.ariaBusy === "true") return;
  dialog.ariaBusy = "true";
  fill(trouble);
  await work().catch((error) => fill(trouble, refusalWords(error)).scrollIntoView(false));
  dialog.ariaBusy = "false";
}

/**
 * A button for what cannot be undone. The second half of a double click, on whatever opened its
 * sheet, does not press it.
 * @param {string} label
 * @param {() => Promise<unknown>} work
 */
export function confirming(label, work) {
  const made = el("button", { type: "button" }, label);
  made.addEventListener("click", ({ detail }) => detail > 1 || inSheet(work));
  return made;
}
