// Times, as the reader's own clock gives them.

/** @param {string | Date} when With its day, unless that is today. */
export function timeOf(when) {
  const date = new Date(when);
  const today = date.toDateString() === new Date().toDateString();
  const day = today ? {} : /** @type {const} */ ({ day: "numeric", month: "short" });
  return date.toLocaleString(undefined, { ...day, hour: "numeric", minute: "2-digit" });
}

/** @param {string} when In full, for someone who may be in another place. */
export function momentOf(when) {
  const parts = /** @type {const} */ ({ dateStyle: "medium", timeStyle: "long" });
  return new Date(when).toLocaleString(undefined, parts);
}
