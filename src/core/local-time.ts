/** By zone. Making one takes about a millisecond. */
const formats = new Map<string | undefined, Intl.DateTimeFormat>();

function formatIn(timeZone: string | undefined): Intl.DateTimeFormat {
  const date = { weekday: "short", year: "numeric", month: "short", day: "2-digit" } as const;
  if (!formats.has(timeZone))
    formats.set(timeZone, new Intl.DateTimeFormat("en-US", { ...date, hour: "numeric", minute: "2-digit", timeZone }));
  return formats.get(timeZone)!;
}

export function isTimeZone(name: unknown): boolean {
  try {
    return typeof name === "string" && Boolean(formatIn(name));
  } catch {
    return false;
  }
}

/** A `TZ` that names no zone leaves the process on UTC. */
export function processTimeZone(): string {
  const { timeZone } = formatIn(undefined).resolvedOptions();
  return isTimeZone(timeZone) ? timeZone : "UTC";
}

/** A moment in a zone, such as "Fri Mar 05 2027" and "6:00 PM". */
export function localTime(date: Date, timeZone?: string): { day: string; time: string } {
  const parts = formatIn(timeZone).formatToParts(date);
  const { weekday, month, day, year, hour, minute, dayPeriod } = Object.fromEntries(
    parts.map(({ type, value }) => [type, value]),
  );
  return { day: `${weekday} ${month} ${day} ${year}`, time: `${hour}:${minute} ${dayPeriod}` };
}
