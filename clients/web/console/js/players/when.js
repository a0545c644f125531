// Reading a time as a player would give it, such as "about nine last night".

import { DAY, daysOn, HOUR, MINUTE } from "../parts/times.js";

const NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split(" ");
const WEEKDAYS = "sunday monday tuesday wednesday thursday friday saturday".split(" ");
const MONTHS =
  "january february march april may june july august september october november december".split(
    " ",
  );
const FILLER = /\b(about|around|roughly|at|on|in|the|of|this|last|today|o'?clock|ish)\b|[,~-]/g;
/** @type {Record<string, number>} */
const UNITS = { m: MINUTE, h: HOUR, d: DAY };
/** @type {Record<string, number>} The hour that each part of a day stands for. */
const PARTS = { morning: 9, afternoon: 15, evening: 20, tonight: 21, night: 21 };

/** @param {string[]} names Each may be cut short, to three letters or more. */
const anyOf = (names) =>
  names.flatMap((name) => [name, name.slice(0, 4), name.slice(0, 3)]).join("|");

/** @type {(names: string[], word: string) => number} */
const indexIn = (names, word) => names.findIndex((name) => name.startsWith(word));

/**
 * Where the words could mean several times, it is the latest that has passed.
 * @param {string} words
 * @param {Date} now
 * @returns {Date | null} Null unless every word was understood.
 */
export function readWhen(words, now = new Date()) {
  if (/^\d{4}-\d\d-\d\dT\d\d:\d\d\S*$/.test(words.trim())) {
    const exact = new Date(words.trim());
    return Number.isNaN(exact.getTime()) ? null : exact;
  }
  let text = words
    .toLowerCase()
    .replace(/(\d|\b[a-z]{3,})-?ish\b/g, "$1")
    .replace(/\b([ap])\.m\b\.?/g, "$1m")
    .replace(/\b(noon|midday)\b/, "12pm")
    .replace(/\bmidnight\b/, "12am")
    .replace(new RegExp(`\\b(${NUMBERS.join("|")})\\b`, "g"), (it) => `${NUMBERS.indexOf(it) + 1}`)
    .replace(/\bhalf (?:past )?(\d+)/, "$1:30");
  /** @param {RegExp | string} pattern */
  const take = (pattern) => {
    const found = new RegExp(pattern).exec(text);
    if (found) text = text.replace(found[0], " ");
    return found;
  };
  const understood = () => !text.replace(FILLER, "").trim();

  if (/^\s*((just|right) )?now\s*$/.test(text)) return now;
  const ago = take(/\b(\d{1,4}|an?) ?(m|mins?|minutes?|h|hours?|d|days?) ago\b/);
  const agoCount = Number(ago?.[1]) || 1;
  if (ago && understood()) return new Date(now.getTime() - agoCount * UNITS[ago[2][0]]);
  if (ago && ago[2][0] !== "d") return null;

  const lastNight = /\blast (night|evening)\b/.test(text);
  const saysToday = /\b(today|this)\b/.test(text);
  const daysBack = ago ? agoCount : take(/\byesterday\b/) || lastNight ? 1 : saysToday ? 0 : null;
  const named = namedDay(take, now);
  if (named && Number.isNaN(named.getTime())) return null;
  const day = named ?? (daysBack === null ? null : daysOn(now, -daysBack));
  const part = take(`\\b(${Object.keys(PARTS).join("|")})\\b`)?.[1];
  const clock = take(/\b(\d{1,2})(?:[:.](\d\d))? ?(am|pm)?\b/);
  if (!understood() || !(day || part || clock)) return null;

  const minute = Number(clock?.[2] ?? 0);
  const hours = clock ? hoursMeant(clock, part) : [part ? PARTS[part] : 12];
  if (minute > 59 || !hours.length) return null;
  const times = (day ? [day] : [daysOn(now, -2), daysOn(now, -1), now]).flatMap((each) =>
    hours.map(
      (hour) => new Date(each.getFullYear(), each.getMonth(), each.getDate(), hour, minute),
    ),
  );
  // "About nine" may be said just before nine.
  return times.findLast((time) => time.getTime() <= now.getTime() + HOUR) ?? times[0];
}

/**
 * @param {RegExpExecArray} clock
 * @param {string | undefined} part Of the day. A night's small hours are 24 and over.
 */
function hoursMeant([, digits, minutes, half], part) {
  const hour = Number(digits);
  if (hour > 23 || (half && hour > 12)) return [];
  const early = hour % 12;
  const night = part?.endsWith("night") || part === "evening";
  if (hour > 12 || half === "pm") return [early + 12];
  if (night && (half === "am" || early < 5)) return [early + 24];
  if (half === "am" || part === "morning" || (digits[0] === "0" && minutes)) return [early];
  return part ? [early + 12] : [early, early + 12];
}

/**
 * A date or a weekday, if the words have one. A date that no calendar has is an invalid Date.
 * @param {(pattern: RegExp | string) => RegExpExecArray | null} take
 * @param {Date} now
 */
function namedDay(take, now) {
  const weekday = take(`\\b(last )?(${anyOf(WEEKDAYS)})\\b`);
  const [month, date] = [`(?<month>${anyOf(MONTHS)})`, "(?<date>\\d{1,2})(?:st|nd|rd|th)?"];
  const year = "(?:,? (?<year>\\d{4}))?";
  const found = (
    take(/\b(?<year>\d{4})-(?<month>\d\d)-(?<date>\d\d)\b/) ??
    take(`(?<![\\d:.])${date} (?:of )?${month}${year}\\b`) ??
    take(`\\b${month} ${date}${year}\\b`)
  )?.groups;
  if (found) {
    const index = Number(found.month) ? Number(found.month) - 1 : indexIn(MONTHS, found.month);
    const day = new Date(Number(found.year ?? now.getFullYear()), index, Number(found.date));
    if (!found.year && day > now) day.setFullYear(now.getFullYear() - 1);
    return day.getMonth() === index ? day : new Date(Number.NaN);
  }
  if (!weekday) return null;
  const back = (now.getDay() - indexIn(WEEKDAYS, weekday[2]) + 7) % 7;
  return daysOn(now, -(back || (weekday[1] ? 7 : 0)));
}
