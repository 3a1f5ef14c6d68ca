// Reads ISO 8601 dates and times. Each function returns undefined for a text that is not one.

const DATE = /^(\d{4}|[+-]\d{6,12})-(\d\d)-(\d\d)$/;
const CLOCK = /^(\d\d):(\d\d)(?::(\d\d)(?:\.(\d+))?)?$/;
const TIMESTAMP = /^([+-]?[\d-]+)(?:[T ]([\d:.]+) ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$/i;
const ZONE = /^([+-])([01]\d|2[0-3]):?([0-5]\d)?$/;
const DAY_SECONDS = 86_400;
const DAY_MILLISECONDS = 1000 * DAY_SECONDS;
/** The calendar repeats every 400 years, which lets `Date` serve for years beyond its range. */
const CYCLE = { years: 400, days: 146_097, firstYear: 2000 };

/** The days since 1970. */
export function parseDate(text: string): number | undefined {
  const [, year, month, day] = (DATE.exec(text) ?? []).map(Number);
  const cycles = Math.floor((year - CYCLE.firstYear) / CYCLE.years);
  const date = new Date(Date.UTC(year - cycles * CYCLE.years, month - 1, day));
  return date.getUTCMonth() === month - 1 ? date.getTime() / DAY_MILLISECONDS + cycles * CYCLE.days : undefined;
}

/** A count of units, of which a second has 10 to the power of `digits`. */
export function unitsOf(seconds: bigint, fraction: string, digits: number): bigint | undefined {
  if (/[^0]/.test(fraction.slice(digits))) return undefined;
  return seconds * 10n ** BigInt(digits) + BigInt(fraction.slice(0, digits).padEnd(digits, "0"));
}

/** The units since midnight. 24:00:00 is the end of the day. */
export function parseClock(text: string, digits: number): bigint | undefined {
  const [, hours, minutes, seconds = "0", fraction = ""] = CLOCK.exec(text) ?? [];
  const total = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
  if (!(Number(minutes) < 60 && Number(seconds) < 60 && total <= DAY_SECONDS)) return undefined;
  return total === DAY_SECONDS && Number(fraction) > 0 ? undefined : unitsOf(BigInt(total), fraction, digits);
}

export function hasZone(timestamp: string): boolean {
  return TIMESTAMP.exec(timestamp)?.[3] !== undefined;
}

/** The seconds by which a zone is ahead of UTC. */
function parseZone(zone: string): number | undefined {
  if (/^[ZU]/i.test(zone)) return 0;
  const [, sign, hours, minutes = "0"] = ZONE.exec(zone) ?? [];
  return sign ? Number(`${sign}1`) * (Number(hours) * 3600 + Number(minutes) * 60) : undefined;
}

/** The units since 1970. A text must have a zone if `isUtc`, and none otherwise. A date alone is its midnight. */
export function parseTimestamp(text: string, digits: number, isUtc: boolean): bigint | undefined {
  const [, date = "", clock = "00:00", zone] = TIMESTAMP.exec(text) ?? [];
  const [days, units, ahead] = [parseDate(date), parseClock(clock, digits), parseZone(zone ?? "Z")];
  if (days === undefined || units === undefined || ahead === undefined || isUtc !== !!zone) return undefined;
  return (BigInt(days) * BigInt(DAY_SECONDS) - BigInt(ahead)) * 10n ** BigInt(digits) + units;
}
