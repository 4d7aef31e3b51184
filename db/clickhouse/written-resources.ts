// Keeps what the filter `written` reads. `first_writes` has each day's written resources, and outlives the day's events.
// `written_resource_events` has a copy of every event from its resource's first write on. So a day's copies depend on the days before
// it, and a write that arrives late, or is taken back, outdates later days.
import type { Connection } from "./connection";
import { buildOfDay, type Day, inBuilds, onDays } from "./days";
import { EVENT_DAY, EVENT_TYPES, hasRarity, RARITY } from "./event-rows";

const COPIED = Object.keys(EVENT_TYPES).join(", ");
const NEVER = 2 ** 30;

/** Days that are being built, among all days as they were and as they will be. */
export interface Rebuild {
  builds: readonly Day[];
  before: readonly Day[];
  after: readonly Day[];
}

export async function buildWrittenResources(connection: Connection, rebuild: Rebuild): Promise<void> {
  await buildFirstWrites(connection, rebuild);
  await copyEvents(connection, rebuild);
}

function buildFirstWrites(connection: Connection, { builds, before }: Rebuild): Promise<void> {
  const pruned = before.filter(({ day, frozen }) => frozen && builds.some((build) => build.day === day));
  return connection.server.run(`INSERT INTO ${connection.table("first_writes")} (day, build, resource_hash, first_ms)
    SELECT day, ${buildOfDay(builds)}, resource_hash, min(time_ms) FROM (
      SELECT ${EVENT_DAY} AS day, resource_hash, time_ms FROM ${connection.table("events")} FINAL
      WHERE ${hasRarity(RARITY.write)} AND ${onDays(builds)} AND deleted = 0 AND decision = 'allowed' AND resource_hash >= 0
      UNION ALL SELECT day, resource_hash, first_ms AS time_ms FROM ${connection.table("first_writes")} WHERE ${inBuilds(pruned)})
    GROUP BY day, resource_hash`);
}

function copyEvents(connection: Connection, { builds, after }: Rebuild): Promise<void> {
  const events = connection.table("events");
  const lastDay = builds.at(-1)?.day ?? 0;
  const writes = `${connection.table("first_writes")} WHERE ${inBuilds(after.filter(({ day }) => day <= lastDay))}`;
  return connection.server.run(`INSERT INTO ${connection.table("written_resource_events")} (day, build, ${COPIED})
    SELECT day, ${buildOfDay(builds)}, ${COPIED} FROM (
      SELECT ${EVENT_DAY} AS day, ${COPIED} FROM ${events} FINAL
      WHERE ${onDays(builds)} AND deleted = 0 AND resource_hash GLOBAL IN (SELECT resource_hash FROM ${writes})) AS used
    ANY LEFT JOIN (
      SELECT resource_hash, min(first_ms) AS write_ms FROM ${writes}
      AND resource_hash GLOBAL IN (SELECT resource_hash FROM ${events} WHERE ${onDays(builds)}) GROUP BY resource_hash) AS written
    USING resource_hash WHERE time_ms >= write_ms`);
}

/** Those of some days that have an event between where its resource's first write was and where it now is. */
export async function outdatedBy(
  connection: Connection,
  { builds, before, after }: Rebuild,
  days: readonly Day[],
): Promise<Day[]> {
  const later = days.filter(({ day }) => day > (builds[0]?.day ?? NEVER));
  if (later.length === 0) return [];
  const table = connection.table("first_writes");
  const firstDayIn = (state: readonly Day[]) => `min(if(${inBuilds(state)}, day, ${NEVER}))`;
  const rebuilt = builds.map(({ day }) => day).join(", ");
  const moved = `SELECT resource_hash, ${firstDayIn(before)} AS old_day, ${firstDayIn(after)} AS new_day FROM ${table}
    WHERE resource_hash GLOBAL IN (SELECT resource_hash FROM ${table} WHERE day IN (${rebuilt}))
    GROUP BY resource_hash HAVING old_day != new_day`;
  const rows = await connection.server.tuples<[number]>(`SELECT DISTINCT day FROM (
      SELECT DISTINCT ${EVENT_DAY} AS day, resource_hash FROM ${connection.table("events")}
      WHERE ${onDays(later)} AND resource_hash GLOBAL IN (SELECT resource_hash FROM (${moved}))) AS used
    ANY LEFT JOIN (${moved}) AS moved USING resource_hash
    WHERE day >= least(old_day, new_day) AND day <= greatest(old_day, new_day)`);
  const outdated = new Set(rows.flat());
  return later.filter(({ day }) => outdated.has(day));
}
