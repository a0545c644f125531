// Lists of findings, and the sections that fold them away.

import { el } from "../dom.js";

/** @param {(string | 0 | false | null | undefined)[]} lines */
export function list(lines) {
  return el("ul", {}, ...lines.map((line) => (line ? el("li", {}, line) : null)));
}

/**
 * @param {string} heading
 * @param {boolean} open
 * @param {import("../dom.js").Child[]} children
 */
export function folded(heading, open, ...children) {
  return el("details", { open }, el("summary", {}, heading), ...children);
}
