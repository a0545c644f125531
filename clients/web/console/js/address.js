// The address bar's fragment, which names the screen: `#/players/ID?list=wallet`.

/**
 * @typedef {object} Visit One showing of a screen.
 * @property {string[]} ids The parts of the address that the route leaves open.
 * @property {URLSearchParams} query
 * @property {AbortSignal} signal It ends when another screen is shown.
 */
/** @typedef {(visit: Visit) => import("../../js/dom.js").Child[]} Screen */
/** @typedef {Record<string, string | null | undefined>} Query */

/**
 * @param {(string | number)[]} parts
 * @param {Query} query
 */
export function address(parts, query = {}) {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : []));
  const search = String(new URLSearchParams(given));
  return `#/${parts.map(encodeURIComponent).join("/")}${search && `?${search}`}`;
}

export function here() {
  const [path, search] = location.hash.replace(/^#\/?/, "").split("?");
  // Unlike decodeURIComponent, this takes a link that was cut short.
  const parts = path.split("/").map((part) => new URLSearchParams(`_=${part}`).get("_") ?? "");
  return { parts, query: new URLSearchParams(search) };
}

/** @param {Query} changes What was chosen on this screen, for a reload and for Back. */
export function remember(changes) {
  const { parts, query } = here();
  history.replaceState(null, "", address(parts, { ...Object.fromEntries(query), ...changes }));
}

/** @param {string} to */
export function go(to) {
  location.hash = to;
}
