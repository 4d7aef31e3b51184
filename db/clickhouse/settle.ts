import { randomInt } from "node:crypto";
import { periodOfDays } from "../../lib/time/periods";
import type { Connection } from "./connection";
import { type Day, inBuilds, isBehind, readDays, saveDays } from "./days";
import { WRITE_COLUMNS } from "./event-rows";
import { stillRead } from "./old-builds";
import type { SharedResources } from "./shared-resources";
import { duringAny, isIn, literal } from "./sql";
import { type Column, hasRarity, RARITY, ROLLUP_KEYS, type RollupName } from "./tables";
import { combined, EVENT_DAY, type EventSelection, IS_WRITE, rolledUp, TOTALS } from "./totals";

// A materialized view would count a replayed batch twice. So a changed day's rollups are built afresh from its events, beside
// the ones in use, and one row in `days` then switches over. A build that is cut short is never named there.

/** Small days are built together, since each statement has a fixed cost. */
const MOST_EVENTS_AT_ONCE = 500_000;
const MOST_DAYS_AT_ONCE = 50;

export async function settle(connection: Connection, shared: SharedResources): Promise<void> {
  shared.neverLag();
  const changed = (await readDays(connection)).filter((day) => isBehind(day) && !day.frozen);
  if (changed.length === 0) return;
  await rebuild(connection, changed);
  // A write that arrives late makes resources shared on days that were built without knowing of it.
  await rebuild(connection, await shared.daysToCopyAgain(await readDays(connection)));
}

async function rebuild(connection: Connection, days: readonly Day[]): Promise<void> {
  for (const group of await inGroups(connection, days)) {
    const builds = withNewBuilds(group);
    await Promise.all([
      buildVisits(connection, builds).then(() => rollUpVisits(connection, builds, ["hours", "actor_days", "domain_days"])),
      copyWrittenEvents(connection, builds).then(() => buildTouches(connection, builds)),
    ]);
    await publish(connection, builds);
  }
}

const during = (days: readonly Day[]) => duringAny(days.map(({ day }) => periodOfDays(day)));

async function inGroups(connection: Connection, days: readonly Day[]): Promise<Day[][]> {
  if (days.length <= 1) return days.map((day) => [day]);
  const sql = `SELECT ${EVENT_DAY} AS day, count() FROM ${connection.table("events")} WHERE ${during(days)} GROUP BY day`;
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

/** Numbers follow the clock, with a random part in case two hosts settle at once. */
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

function eventsOn(connection: Connection, days: readonly Day[]): EventSelection {
  const numbers = days.map(({ day }) => day);
  const roughly = `(${during(days)}) AND ${isIn(EVENT_DAY, numbers)}`;
  return { roughly, exactly: `${connection.table("events")} FINAL WHERE ${roughly} AND deleted = 0` };
}

function buildOfDay(days: readonly Day[]): string {
  return `toInt64(${literal(days.map(({ build }) => build))}[indexOf(${literal(days.map(({ day }) => day))}, day)])`;
}

function buildVisits(connection: Connection, days: readonly Day[]): Promise<void> {
  const keys = Object.keys(ROLLUP_KEYS.visits) as Column[];
  return connection.server.run(`INSERT INTO ${connection.table("visits")}
    SELECT day, ${buildOfDay(days)}, ${[...keys, ...TOTALS].join(", ")}
    FROM ${rolledUp(connection, eventsOn(connection, days), ["day", ...keys], TOTALS)}`);
}

function copyWrittenEvents(connection: Connection, days: readonly Day[]): Promise<void> {
  const { roughly, exactly } = eventsOn(connection, days);
  const written = `SELECT resource_hash FROM ${connection.table("touches")} WHERE wrote = 1
    UNION ALL SELECT resource_hash FROM ${connection.table("events")} WHERE ${roughly} AND ${hasRarity(RARITY.write)} AND resource_hash >= 0`;
  return connection.server.run(`INSERT INTO ${connection.table("written_events")}
    SELECT ${EVENT_DAY} AS day, ${buildOfDay(days)}, ${WRITE_COLUMNS} FROM ${exactly} AND resource_hash GLOBAL IN (${written})`);
}

export function buildTouches(connection: Connection, days: readonly Day[]): Promise<void> {
  const copied = `resource_hash IN (SELECT resource_hash FROM ${connection.table("written_events")} WHERE ${inBuilds(days)})`;
  return connection.server.run(`INSERT INTO ${connection.table("touches")}
    SELECT day, ${buildOfDay(days)}, wrote, ${copied}, resource_hash, actor_hash, domain, first_ms, last_ms FROM (
      SELECT ${EVENT_DAY} AS day, decision = 'allowed' AND ${IS_WRITE} AS wrote, resource_hash,
        cityHash64(actor) AS actor_hash, domain, min(time_ms) AS first_ms, max(time_ms) AS last_ms
      FROM ${eventsOn(connection, days).exactly} AND resource_hash >= 0 GROUP BY day, wrote, resource_hash, actor_hash, domain)`);
}

export async function rollUpVisits(connection: Connection, days: readonly Day[], rollups: readonly RollupName[]): Promise<void> {
  const statements = rollups.map((rollup) => {
    const keys = ["day", "build", ...Object.keys(ROLLUP_KEYS[rollup])].join(", ");
    return `INSERT INTO ${connection.table(rollup)} SELECT ${keys}, ${TOTALS.map(combined).join(", ")}
      FROM ${connection.table("visits")} WHERE ${inBuilds(days)} GROUP BY ${keys}`;
  });
  await Promise.all(statements.map((statement) => connection.server.run(statement)));
}

/** Makes complete builds the ones that count. */
export async function publish(connection: Connection, days: readonly Day[]): Promise<void> {
  const sql = `SELECT day, sum(events) FROM ${connection.table("hours")} WHERE ${inBuilds(days)} GROUP BY day`;
  const events = new Map(await connection.server.tuples<[number, number]>(sql));
  const nowMs = Date.now();
  const published = days.map((day) => ({
    ...day,
    events: events.get(day.day) ?? 0,
    retired: stillRead(day, nowMs).map(([build, retiredMs]): [number, number] => [build, Math.min(retiredMs, nowMs)]),
  }));
  await saveDays(connection, published);
}
