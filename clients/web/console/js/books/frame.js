// What the screens of the books share: their heading, and saving a CSV.

import { download, el } from "../../../js/dom.js";
import { address } from "../address.js";
import { sayDone } from "../parts/asking.js";
import { control, heading } from "../parts/layout.js";
import { failureOf, me, operator, troubleWords } from "../session.js";

const PAGES = {
  Wallets: address(["books"]),
  Ledger: address(["books", "ledger"]),
  Audits: address(["books", "audits"]),
  Webhooks: address(["books", "webhooks"]),
};

/** @param {keyof typeof PAGES} current */
export function booksHeading(current) {
  const links = Object.entries(PAGES).map(([name, href]) =>
    el("a", { href, "aria-current": name === current && "page" }, name),
  );
  return heading("Books", {
    controls: el("nav", { class: "choices", "aria-label": "Books" }, ...links),
  });
}

/**
 * @param {string} path
 * @param {() => { name: string, query: Record<string, string | undefined> }} wanted
 */
export function csvButton(path, wanted) {
  const save = async () => {
    if (saving.ariaDisabled) return;
    saving.ariaDisabled = "true";
    try {
      const { name, query } = wanted();
      download(`${me.app}-${name}.csv`, await operator().csv(path, query));
    } catch (error) {
      sayDone(`Nothing was saved. ${troubleWords(failureOf(error))}`);
    } finally {
      saving.ariaDisabled = null;
    }
  };
  const saving = control("Save as CSV", save);
  return saving;
}
