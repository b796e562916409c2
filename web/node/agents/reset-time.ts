// When a limit resets, from the words that clients print.
const LARGEST_U32 = 2 ** 32 - 1;
const UNIT_MS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000 };
const AMOUNT =
  /(\d+(?:\.\d+)?) ?(ms|milliseconds?|d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])/gi;
/** "Try again in 2 days 3 hours", "will reset after 1h2m3s" and `"retryDelay": "34s"`. */
const DELAY =
  /(?:(?:again|retry|resets?) (?:in|after)|retryDelay\W+) ?((?:[\d.]+ ?[a-z]+(?:,? and |,? )?)+)/i;
/** "Resets 3pm (Europe/Paris)", "resets Feb 3 at 9:30am" and "again at Feb 25th, 2030 6:40 AM". */
const CLOCK =
  /(?:again|resets?) (?:at |on )?(?:(?<weekday>mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?:(?<month>[a-z]{3})[a-z]* (?<day>\d\d?)(?:st|nd|rd|th)?\b(?:,? (?<year>\d{4}))?,? ?)?(?:at )?(?:(?<hour>\d\d?)(?::(?<minute>\d\d))? ?(?<half>[ap]m)?)?(?: \(?(?<zone>[a-z]+\/[\w/+-]+|UTC|GMT|[ECMP][SD]T)\b)?/gi;
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const WEEKDAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
const US_ZONES = {
  E: "America/New_York",
  C: "America/Chicago",
  M: "America/Denver",
  P: "America/Los_Angeles",
};

/** In milliseconds since the epoch. */
export function resetTimeIn(message: string, now = Date.now()): number | undefined {
  const epoch = /limit reached\|(\d{10})\b/i.exec(message)?.[1];
  if (epoch) return Number(epoch) * 1000;
  const stamp = /(?:again|resets?) (?:at|on|after) (\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-][\d:]+))/i.exec(
    message,
  )?.[1];
  if (stamp) return Date.parse(stamp) || undefined;
  const amounts = [...(DELAY.exec(message)?.[1] ?? "").matchAll(AMOUNT)];
  if (amounts.length === 0) return clockTimeIn(message, now);
  const unitOf = (unit = "") =>
    /^(ms|milli)/i.test(unit) ? 1 : UNIT_MS[unit.charAt(0).toLowerCase() as keyof typeof UNIT_MS];
  return amounts.reduce((time, [, amount, unit]) => time + Number(amount) * unitOf(unit), now);
}

/** The end of the minute that is named, when the clock next reads so. */
function clockTimeIn(message: string, now: number): number | undefined {
  const named = [...message.matchAll(CLOCK)]
    .map(({ groups = {} }) => groups)
    .find(({ minute, half, month = "" }) => minute || half || MONTHS.includes(month.toLowerCase()));
  if (!named) return undefined;
  const { weekday, month, day, year, hour = 0, minute, half, zone } = named;
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  const offsetAt = (time: number) => zoneOffset(time, zone);
  const today = new Date(now + offsetAt(now));
  const daysLater = (later: number) =>
    weekday
      ? ((WEEKDAYS.indexOf(weekday.toLowerCase()) - today.getUTCDay() + 7) % 7) + 7 * later
      : later;
  const candidates = [0, 1].map((later) => {
    const [y, m, d] = month
      ? [
          Number(year ?? today.getUTCFullYear() + later),
          MONTHS.indexOf(month.toLowerCase()),
          Number(day),
        ]
      : [today.getUTCFullYear(), today.getUTCMonth(), today.getUTCDate() + daysLater(later)];
    const onClock = Date.UTC(y, m, d, hours, Number(minute ?? 0), 59);
    return onClock - offsetAt(onClock - offsetAt(onClock));
  });
  return candidates.find((time) => time > now);
}

/** How far the zone's clock is ahead of UTC. A zone that is not named, or not known, is ours. */
function zoneOffset(time: number, zone: string | undefined): number {
  const timeZone = /^.[SD]T$/i.test(zone ?? "") ? US_ZONES[zone?.[0]?.toUpperCase() as "E"] : zone;
  try {
    // Swedish writes dates as ISO 8601 does.
    const onClock = new Date(time).toLocaleString("sv", { timeZone }).replace(" ", "T");
    return Date.parse(`${onClock}Z`) - (time - (time % 1000));
  } catch {
    return zoneOffset(time, undefined);
  }
}

export function secondsUntil(time = 0): number | undefined {
  const seconds = Math.ceil((time - Date.now()) / 1000);
  return seconds > 0 ? Math.min(seconds, LARGEST_U32) : undefined;
}
