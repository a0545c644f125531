// A table of records, which a phone shows as a list of cards.

import { button, el } from "../../../js/dom.js";
import { banner } from "./layout.js";
import { persist } from "./loading.js";

/** @typedef {import("../../../js/dom.js").Child} Child */
/**
 * @template T
 * @typedef {[heading: string, cell: (record: T) => Child, kind?: "figure" | "wide" | "controls"]} Column
 */
/**
 * @template T
 * @typedef {{ records: T[], next?: ((signal: AbortSignal) => Promise<Page<T>>) | null }} Page
 */

/** @template T */
export class Grid {
  #body = el("tbody", { onclick: followRow });

  /**
   * @param {string} label
   * @param {Column<T>[]} columns
   * @param {T[]} records
   */
  constructor(label, columns, records) {
    this.columns = columns;
    const headings = columns.map(([words, , kind]) =>
      el("th", { scope: "col", class: kind }, words),
    );
    const head = el("thead", {}, el("tr", {}, ...headings));
    const table = el("table", { "aria-label": label }, head, this.#body);
    this.element = el("div", { class: "grid" }, table);
    this.rows = this.#add(records, "append");
  }

  /**
   * Add a button that reads on, for as long as there is more.
   * @param {AbortSignal} signal
   * @param {Page<T>["next"]} next
   * @param {{ label?: string, end?: "append" | "prepend" }} where
   */
  continued(signal, next, { label = "Show more", end = "append" } = {}) {
    const readOn = async () => {
      if (more.ariaDisabled || !next) return;
      more.ariaDisabled = "true";
      const following = next;
      /** @param {Failure} failure */
      const refused = ({ detail }) => more.replaceWith(banner("bad", detail));
      const page = await persist(signal, () => following(signal), refused);
      if (!page) return;
      this.#add(page.records, end)[0]?.querySelector("a")?.focus({ preventScroll: true });
      more.ariaDisabled = null;
      next = page.next;
      if (!next) more.remove();
    };
    const more = button(label, readOn, { class: "quiet more" });
    if (next) this.element[end](more);
    return this;
  }

  /**
   * @param {T[]} records
   * @param {"append" | "prepend"} end
   */
  #add(records, end) {
    const rows = records.map((record) => {
      const cells = this.columns.map(([words, cell, kind]) =>
        el("td", { "data-label": words, class: kind }, cell(record)),
      );
      return el("tr", {}, ...cells);
    });
    for (const each of rows) this.#body[end](each);
    return rows;
  }
}

/**
 * The first page of a route's list that has any records. Pages may be empty, and not the last.
 * @template T
 * @param {(cursor: string | undefined, signal: AbortSignal) => Promise<any>} ask
 * @param {string} name Of the list in its answer.
 * @param {AbortSignal} signal
 * @param {string} [cursor]
 * @returns {Promise<Page<T>>}
 */
export async function pageOf(ask, name, signal, cursor) {
  const { [name]: records, next_cursor } = await ask(cursor, signal);
  /** @type {Page<T>["next"]} */
  const next = next_cursor && ((later) => pageOf(ask, name, later, next_cursor));
  return records.length || !next ? { records, next } : next(signal);
}

/**
 * Pages of a list that is all here.
 * @template T
 * @param {T[]} all
 * @param {number} size
 * @returns {Page<T>}
 */
export function slices(all, size = 25) {
  const next = all.length > size ? async () => slices(all.slice(size), size) : null;
  return { records: all.slice(0, size), next };
}

/**
 * @template T
 * @param {string} label
 * @param {Column<T>[]} columns
 * @param {Page<T>} page
 * @param {AbortSignal} signal
 */
export function pagedGrid(label, columns, { records, next }, signal) {
  return new Grid(label, columns, records).continued(signal, next).element;
}

/** @param {Event} event A press anywhere on a row follows the link in its first cell. */
function followRow({ target }) {
  if (!(target instanceof Element) || target.closest("a, button")) return;
  if (!getSelection()?.isCollapsed) return;
  target.closest("tr")?.cells[0].querySelector("a")?.click();
}
