// A materialized view would count a replayed batch twice. So a changed day's rollups are built afresh from its events, beside
// the ones in use, and one row in `days` then switches over. A build that is cut short is never named there. A pruned day's
// rollups are copied from build to build, since its events no longer add up to them.
import { randomInt } from "node:crypto";
import type { Connection } from "./connection";
import { buildOfDay, type Day, inBuilds, isBehind, markChanged, onDays, readDays, saveDays } from "./days";
import { type Column, EVENT_DAY } from "./event-rows";
import { stillRead } from "./old-builds";
import { rolledUp } from "./rolled-up";
import { ROLLUP_KEYS, type RollupName } from "./tables";
import { TOTALS } from "./vocabulary";
import { buildWrittenResources, outdatedBy, type Rebuild } from "./written-resources";

/** Small days are built together, since each statement has a fixed cost. */
const MOST_EVENTS_AT_ONCE = 500_000;
const MOST_DAYS_AT_ONCE = 50;

const ROLLUPS = Object.keys(ROLLUP_KEYS) as RollupName[];

export async function refreshDays(connection: Connection): Promise<void> {
  let days = await readDays(connection);
  let waiting = new Set(days.filter(isBehind).map(({ day }) => day));
  while (waiting.size > 0) {
    const outdated = new Set<number>();
    for (const group of await inGroups(
      connection,
      days.filter(({ day }) => waiting.has(day)),
    )) {
      const builds = withNewBuilds(group);
      const rebuild = { builds, before: days, after: days.map((old) => builds.find(({ day }) => day === old.day) ?? old) };
      await Promise.all([buildRollups(connection, rebuild), buildWrittenResources(connection, rebuild)]);
      const affected = await outdatedBy(
        connection,
        rebuild,
        days.filter(({ day }) => !waiting.has(day) && !outdated.has(day)),
      );
      // Marked before the switch, after which nothing would tell of them.
      await markChanged(connection, affected);
      for (const { day } of affected) outdated.add(day);
      await publish(connection, builds);
      days = rebuild.after;
    }
    waiting = outdated;
    if (waiting.size > 0) days = await readDays(connection);
  }
}

async function inGroups(connection: Connection, days: readonly Day[]): Promise<Day[][]> {
  if (days.length <= 1) return days.map((day) => [day]);
  const sql = `SELECT ${EVENT_DAY} AS day, count() FROM ${connection.table("events")} WHERE ${onDays(days)} GROUP BY day`;
  const sizes = new Map(await connection.server.tuples<[number, number]>(sql));
  const groups: Day[][] = [];
  let events = 0;
  for (const day of days) {
    const size = sizes.get(day.day) ?? 0;
    const group = groups.at(-1);
    const fits = group && group.length < MOST_DAYS_AT_ONCE && events + size <= MOST_EVENTS_AT_ONCE;
    if (fits) group.push(day);
    else groups.push([day]);
    events = fits ? events + size : size;
  }
  return groups;
}

let lastBuild = 0;

/** Numbers follow the clock, with a random part in case two hosts refresh at once. */
export function withNewBuilds(days: readonly Day[]): Day[] {
  lastBuild = Math.max(lastBuild, Date.now() * 1000, ...days.map(({ version }) => version)) + randomInt(1000);
  return days.map((day) => ({
    ...day,
    build: ++lastBuild,
    builtChanges: day.changes,
    builtAdded: day.added,
    retired: day.build > 0 ? [...day.retired, [day.build, Number.POSITIVE_INFINITY]] : [],
  }));
}

async function buildRollups(connection: Connection, { builds, before }: Rebuild): Promise<void> {
  const live = builds.filter(({ frozen }) => !frozen);
  const pruned = before.filter(({ day, frozen }) => frozen && builds.some((build) => build.day === day));
  if (pruned.length > 0) await Promise.all(ROLLUPS.map((rollup) => carryOver(connection, rollup, pruned, builds)));
  if (live.length > 0) {
    await buildDailyTraffic(connection, live);
    await rollUpDailyTraffic(connection, live, ["hourly_traffic", "daily_actors", "daily_destinations"]);
  }
  await connection.server.run(`INSERT INTO ${connection.table("relays")} (day, build, domain, destination)
    SELECT DISTINCT day, build, domain, destination FROM ${connection.table("daily_destinations")}
    WHERE ${inBuilds(builds)} AND domain != destination`);
}

function columnsOf(rollup: RollupName): string {
  return [...Object.keys(ROLLUP_KEYS[rollup]), ...TOTALS.map(({ column }) => column)].join(", ");
}

function insertInto(connection: Connection, rollup: RollupName): string {
  return `INSERT INTO ${connection.table(rollup)} (day, build, ${columnsOf(rollup)})`;
}

function carryOver(connection: Connection, rollup: RollupName, old: readonly Day[], builds: readonly Day[]): Promise<void> {
  return connection.server.run(`${insertInto(connection, rollup)}
    SELECT day, ${buildOfDay(builds)}, ${columnsOf(rollup)} FROM ${connection.table(rollup)} WHERE ${inBuilds(old)}`);
}

function buildDailyTraffic(connection: Connection, days: readonly Day[]): Promise<void> {
  const keys = Object.keys(ROLLUP_KEYS.daily_traffic) as Column[];
  const events = { roughly: onDays(days), exactly: `${connection.table("events")} FINAL WHERE ${onDays(days)} AND deleted = 0` };
  return connection.server.run(`${insertInto(connection, "daily_traffic")}
    SELECT day, ${buildOfDay(days)}, ${columnsOf("daily_traffic")} FROM ${rolledUp(connection, events, ["day", ...keys], TOTALS)}`);
}

export async function rollUpDailyTraffic(
  connection: Connection,
  days: readonly Day[],
  rollups: readonly RollupName[],
): Promise<void> {
  const statements = rollups.map((rollup) => {
    const keys = ["day", "build", ...Object.keys(ROLLUP_KEYS[rollup])].join(", ");
    return `${insertInto(connection, rollup)} SELECT ${keys}, ${TOTALS.map(({ ofRows }) => ofRows).join(", ")}
      FROM ${connection.table("daily_traffic")} WHERE ${inBuilds(days)} GROUP BY ${keys}`;
  });
  await Promise.all(statements.map((statement) => connection.server.run(statement)));
}

/** Makes complete builds the ones that count. */
export async function publish(connection: Connection, days: readonly Day[]): Promise<void> {
  const sql = `SELECT day, sum(events) FROM ${connection.table("hourly_traffic")} WHERE ${inBuilds(days)} GROUP BY day`;
  const events = new Map(await connection.server.tuples<[number, number]>(sql));
  const nowMs = Date.now();
  const published = days.map((day) => ({
    ...day,
    events: events.get(day.day) ?? 0,
    retired: stillRead(day, nowMs).map(([build, retiredMs]): [number, number] => [build, Math.min(retiredMs, nowMs)]),
  }));
  await saveDays(connection, published);
}
