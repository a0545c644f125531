// Messages laid over the top of the page, where they move nothing. Each has a topic, so that
// whoever raised it can take it down when it stops being true.

import { button, el, part } from "./dom.js";

/** @typedef {"connection" | "move" | "link" | "share"} Topic */

/** @type {Map<Topic, HTMLElement>} */
const shown = new Map();

/**
 * @param {Topic} topic
 * @param {import("./dom.js").Child[]} children
 * @returns {() => void} Takes this notice down, but not a later one of its topic.
 */
export function notify(topic, ...children) {
  const close = button("", () => dismiss(topic), { class: "quiet close", "aria-label": "Dismiss" });
  const notice = el("div", {}, el("p", {}, ...children), close);
  // A screen reader would say the same words again.
  if (!shown.get(topic)?.isEqualNode(notice)) {
    dismiss(topic);
    shown.set(topic, part("#notice").appendChild(notice));
  }
  const standing = shown.get(topic);
  return () => shown.get(topic) === standing && dismiss(topic);
}

/** @param {Topic} topic */
export function dismiss(topic) {
  shown.get(topic)?.remove();
  shown.delete(topic);
}
