// Handing a link to the person at the page.

import { el } from "../dom.js";

const LOCAL_HOSTS = /^(localhost|127\.[\d.]+|\[::1\])$/;

/** @param {HTMLInputElement} field A page without TLS has no clipboard, so it is selected too. */
export async function copyLink(field) {
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
    return true;
  } catch {
    return false;
  }
}

/** A note for a link that could not work anywhere else. */
export function onlyHere() {
  const words =
    "It works only on this computer. For any other, open this page by an address that both can reach.";
  return LOCAL_HOSTS.test(location.hostname) && el("small", {}, words);
}
