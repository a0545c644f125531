// Times on the reader's own clock, and lengths of time.

export const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

export const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone.replaceAll("_", " ");

/**
 * @param {string | number | Date} when
 * @param {{ seconds?: boolean }} detail
 */
export function localTime(when, { seconds = false } = {}) {
  const date = new Date(when);
  const timeStyle = seconds ? "medium" : "short";
  return `${dayWords(date)}, ${date.toLocaleTimeString(undefined, { timeStyle })}`;
}

/** @param {string} when */
export const exactTime = (when) => localTime(when, { seconds: true });

/** @param {Date} date */
function dayWords(date) {
  if (localDay(date) === localDay(new Date())) return "Today";
  if (localDay(date) === localDay(daysOn(new Date(), -1))) return "Yesterday";
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return date.toLocaleDateString(undefined, {
    weekday: "short",
    day: "numeric",
    month: "short",
    year,
  });
}

/** @param {Date} date As a date field has it. */
export function localDay(date) {
  return new Date(date.getTime() - date.getTimezoneOffset() * MINUTE).toISOString().slice(0, 10);
}

/**
 * The same time of day, which is not 24 hours on when the clocks change.
 * @param {Date} date
 * @param {number} days
 */
export function daysOn(date, days) {
  const moved = new Date(date);
  moved.setDate(date.getDate() + days);
  return moved;
}

/** @param {number} millis */
export function lengthOf(millis) {
  const length = Math.abs(millis);
  if (length < MINUTE) return `${Math.round(length / 1000)} s`;
  if (length < 90 * MINUTE) return `${Math.round(length / MINUTE)} min`;
  return length < 2 * DAY ? `${Math.round(length / HOUR)} h` : `${Math.round(length / DAY)} days`;
}
