// Writers only ever add to a day's counters in `changes`, and a build notes in `days` what they stood at. Comparing the two tells
// any host which days are behind, with no lock between those who write and those who build.
import type { DayState } from "../../lib/store/event-store";
import { DAY_MS, dayOf, type Period, periodOfDays } from "../../lib/time/periods";
import type { Connection } from "./connection";
import { EVENT_DAY } from "./event-rows";
import { TIMEOUT_MS } from "./server";
import { duringAny, isIn, literal } from "./sql";

/** What `changes` and `days` say of one day. */
export interface Day {
  day: number;
  /** The build of its rollups that counts, or 0. Later builds have higher numbers. */
  build: number;
  /** Earlier builds that a query may still be reading. */
  retired: [build: number, retiredMs: number][];
  /** As counted by the build. */
  events: number;
  frozen: boolean;
  /** Counts the beginnings and the ends of writes. Nothing resets it, so no writer can lose a race with a refresh. */
  changes: number;
  /** `changes` as it stood before the build began. */
  builtChanges: number;
  /** The events that writes reported adding. Only its growth since the build is used, which the next build corrects. */
  added: number;
  builtAdded: number;
  /** Writes that began and did not end: under way, or cut short. */
  unfinished: number;
  /** Counts changes that bear on detection but not on rollups. */
  noted: number;
  /** Counts the batches that changed or removed stored events. */
  joins: number;
  version: number;
}

type Numbers = [day: number, begun: number, ended: number, noted: number, added: number, joins: number];
type Built = [
  day: number,
  build: number,
  changes: number,
  events: number,
  frozen: number,
  retired: string,
  version: number,
  added: number,
];

/** In order. */
export async function readDays(connection: Connection): Promise<Day[]> {
  const { server } = connection;
  const [changes, builds] = await Promise.all([
    server.tuples<Numbers>(
      `SELECT day, sum(begun), sum(ended), sum(noted), sum(added), sum(joins) FROM ${connection.table("changes")} GROUP BY day ORDER BY day`,
      TIMEOUT_MS.lookup,
    ),
    server.tuples<Built>(
      `SELECT day, build, changes, events, frozen, retired, version, added FROM ${connection.table("days")} FINAL`,
      TIMEOUT_MS.lookup,
    ),
  ]);
  const buildOf = new Map(builds.map((row) => [row[0], row]));
  return changes.map(([day, begun, ended, noted, added, joins]) => {
    const [, build = 0, builtChanges = 0, events = 0, frozen = 0, retired = "[]", version = 0, builtAdded = 0] =
      buildOf.get(day) ?? [];
    const progress = { changes: begun + ended, builtChanges, unfinished: begun - ended, noted, joins, added, builtAdded };
    return { day, build, retired: JSON.parse(retired), events, frozen: frozen === 1, version, ...progress };
  });
}

export function saveDays(connection: Connection, days: readonly Day[]): Promise<void> {
  const rows = days.map(({ day, build, builtChanges, builtAdded, events, frozen, retired, version }) => ({
    day,
    build,
    changes: builtChanges,
    added: builtAdded,
    events,
    frozen: Number(frozen),
    retired: JSON.stringify(retired),
    version: Math.max(version + 1, build),
  }));
  return connection.insert("days", rows);
}

type Change = Partial<Record<"begun" | "ended" | "noted" | "added" | "joins", number>>;

/** Adds to the counters of some days. */
export function countChange(connection: Connection, days: Iterable<number>, change: (day: number) => Change): Promise<void> {
  return connection.insert(
    "changes",
    [...days].map((day) => ({ day, begun: 0, ended: 0, noted: 0, added: 0, joins: 0, ...change(day) })),
  );
}

/** Has the next refresh build these days again. */
export function markChanged(connection: Connection, days: readonly Pick<Day, "day">[]): Promise<void> {
  const numbers = days.map(({ day }) => day);
  return countChange(connection, numbers, () => ({ begun: 1, ended: 1 }));
}

/**
 * A killed writer's rows may have arrived just after a rebuild, with no change counted behind them. Its successor counts that.
 * For a write that is merely under way, this costs one needless rebuild.
 */
export async function endUnfinishedWrites(connection: Connection): Promise<void> {
  const open = new Map(
    (await readDays(connection)).flatMap(({ day, unfinished }) => (unfinished > 0 ? [[day, unfinished]] : [])),
  );
  await countChange(connection, open.keys(), (day) => ({ ended: open.get(day) }));
}

/** A frozen day stays as it was built. */
export function stateOf(day: Day, firstRevision: number): DayState {
  const { changes, builtChanges, noted, events, added, builtAdded, frozen, joins } = day;
  if (frozen) return { day: day.day, revision: firstRevision + builtChanges, events, frozen };
  return { day: day.day, revision: firstRevision + changes + noted, events: events + added - builtAdded, frozen, joins };
}

/** Whether its rollups may lack some of its events. */
export function isBehind({ changes, builtChanges }: Day): boolean {
  return changes !== builtChanges;
}

export function daysIn(days: readonly Day[], { fromMs = 0, toMs = Number.POSITIVE_INFINITY }: Partial<Period>): Day[] {
  return days.filter(({ day }) => day >= dayOf(fromMs) && day * DAY_MS < toMs);
}

/** The events of these days, which must be in order. */
export function onDays(days: readonly Pick<Day, "day">[]): string {
  const numbers = days.map(({ day }) => day);
  return `(${duringAny(numbers.map((day) => periodOfDays(day)))}) AND ${isIn(`toInt64(${EVENT_DAY})`, numbers)}`;
}

/** The build of a row's `day`. */
export function buildOfDay(days: readonly Day[]): string {
  return `toInt64(${literal(days.map(({ build }) => build))}[indexOf(${literal(days.map(({ day }) => day))}, day)])`;
}

/** The rows of a rollup that count for these days. */
export function inBuilds(days: readonly Pick<Day, "day" | "build">[]): string {
  const built = days.filter(({ build }) => build > 0);
  if (built.length === 0) return "build < 0";
  const builds = built.map(({ build }) => build);
  return `day >= ${built[0]?.day} AND day <= ${built.at(-1)?.day} AND ${isIn("build", builds)}`;
}
