// The question before any change, and the word that it was made.

import { el, fill, part } from "../../../js/dom.js";
import { newIdempotencyKey } from "../../../js/library.js";
import { failureOf, troubleWords } from "../session.js";

const DONE_MILLIS = 8000;
const UNSURE = "It may have been done. Send it again to be sure: it counts only once.";

/** @typedef {import("../../../js/dom.js").Child} Child */
/**
 * @typedef {object} Question
 * @property {string} title
 * @property {Child[]} body
 * @property {string | (() => string)} [verb] Without one, there is only something to read.
 * @property {boolean} [grave]
 * @property {() => Promise<unknown>} [check] It may refuse, before anything is sent.
 * @property {(idempotencyKey: string) => Promise<string>} [send] Gives the word that it was done.
 * @property {(failure: Failure) => string} [explain]
 * @property {(done: boolean) => unknown} [after] Once something was changed, or may have been.
 */

export const closeQuestion = () => document.querySelector("dialog")?.remove();

/** @param {Question} question */
export function ask({ title, body, verb, grave, check, send, explain = troubleWords, after }) {
  closeQuestion();
  let [key, sending, unsure] = [newIdempotencyKey(), false, false];
  const trouble = el("p", { class: "trouble", role: "alert" });
  const fields = el("fieldset", {}, ...body);
  const confirm = el("button", { class: grave && "grave" });
  const cancel = el("button", { type: "button", class: "quiet" }, verb ? "Cancel" : "Close");
  const label = () => {
    confirm.textContent = unsure
      ? "Send again"
      : typeof verb === "function"
        ? verb()
        : (verb ?? "");
  };

  /** @param {Event} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    if (sending || !send) return;
    sending = true;
    confirm.ariaDisabled = cancel.ariaDisabled = "true";
    fields.disabled = true;
    trouble.textContent = "";
    let sent = false;
    try {
      if (!unsure) await check?.();
      sent = true;
      sayDone(await send(key));
      unsure = false;
      const stillHere = dialog.isConnected;
      // A quick answer closes this between the halves of a double click, and bares what was under it.
      addEventListener("click", ignoreSecondClick, { capture: true, once: true });
      dialog.close();
      if (stillHere) after?.(true);
    } catch (error) {
      const failure = failureOf(error);
      // While it may have been done, only the very same request is safe to send.
      unsure = sent && failure.transient;
      if (!unsure) key = newIdempotencyKey();
      trouble.textContent = unsure ? `${troubleWords(failure)} ${UNSURE}` : explain(failure);
      if (!dialog.isConnected)
        sayDone(
          `${title} ${unsure ? "No answer came: check whether it was done." : failure.detail}`,
        );
      fields.disabled = unsure;
      confirm.ariaDisabled = cancel.ariaDisabled = null;
      sending = false;
      label();
      confirm.focus();
    }
  };

  const buttons = el("div", { class: "row" }, cancel, verb && confirm);
  const form = el("form", { onsubmit, oninput: label }, fields, trouble, buttons);
  const heading = el("h2", { id: "question" }, title);
  const dialog = el("dialog", { "aria-labelledby": "question" }, heading, form);
  cancel.addEventListener("click", () => sending || dialog.close());
  dialog.addEventListener("cancel", (event) => sending && event.preventDefault());
  dialog.addEventListener("close", () => {
    dialog.remove();
    if (unsure) after?.(false);
  });
  // The second half of a double click on whatever asked this may land on one of these.
  buttons.addEventListener("click", ignoreSecondClick, { capture: true });
  // Likewise a key that is held down.
  dialog.addEventListener(
    "keydown",
    (event) => event.key === "Enter" && event.repeat && event.preventDefault(),
  );
  label();
  document.body.append(dialog);
  dialog.showModal();
  (fields.querySelector(/** @type {"input"} */ ("input, select")) ?? cancel).focus();
}

/** @param {MouseEvent} event */
function ignoreSecondClick(event) {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}

/** @param {string} words */
export function sayDone(words) {
  const line = el("p", {}, words);
  fill(part("#done"), line);
  setTimeout(() => line.remove(), DONE_MILLIS);
}
