import { and, gte, lt } from "drizzle-orm";
import type { EventReader } from "../../../lib/store/event-store";
import type { Dimension, Row } from "../../../lib/store/query";
import { HOUR_MS, periodOfDays } from "../../../lib/time/periods";
import type { Database } from "../../database";
import { writtenResources } from "../../schema/rollups";
import type { Connection } from "../connection";
import { countChange, markChanged, readDays } from "../days";
import { scopeOf } from "../event-rows";
import { publish, rollUpDailyTraffic, withNewBuilds } from "../refresh";
import { ROLLUP_KEYS } from "../tables";
import { DIMENSIONS, TOTALS, type Total } from "../vocabulary";

const SUMMED = TOTALS.map(({ name }) => name);

/** A pruned day has no events to build from, so its rollups are asked of the other store. Copy its remaining events first. */
export async function copyFrozenRollups(db: Database, source: EventReader, connection: Connection, day: number): Promise<void> {
  await countChange(connection, [day], () => ({ noted: 1 }));
  const builds = withNewBuilds((await readDays(connection)).filter((other) => other.day === day));
  for (const rollup of ["hourly_traffic", "daily_traffic"] as const) {
    const by = (Object.keys(DIMENSIONS) as Dimension[]).filter(
      (dimension) =>
        DIMENSIONS[dimension].column in ROLLUP_KEYS[rollup] && (dimension !== "hourMs" || rollup === "hourly_traffic"),
    );
    const rows = await source.aggregate({ filter: { ...periodOfDays(day), scope: "all" }, by, measures: SUMMED });
    await connection.insert(
      rollup,
      rows.map((row) => ({ day, build: builds[0]?.build, ...keysOf(row, by), ...totalsOf(row) })),
    );
  }
  await rollUpDailyTraffic(connection, builds, ["daily_actors", "daily_destinations"]);
  const { fromMs, toMs } = periodOfDays(day);
  const { resourceHash, firstWriteMs } = writtenResources;
  const firstWrites = db
    .select({ resource_hash: resourceHash, first_ms: firstWriteMs })
    .from(writtenResources)
    .where(and(gte(firstWriteMs, fromMs), lt(firstWriteMs, toMs)))
    .all();
  await connection.insert(
    "first_writes",
    firstWrites.map((row) => ({ day, build: builds[0]?.build, ...row })),
  );
  await publish(
    connection,
    builds.map((build) => ({ ...build, frozen: true })),
  );
  // The next refresh finds which of its remaining events are on written resources.
  await markChanged(connection, builds);
}

function keysOf(row: Row<Dimension, "firstMs">, by: readonly Dimension[]) {
  const cellOf = (dimension: Dimension) => {
    const value = row[dimension] ?? DIMENSIONS[dimension].absent;
    return typeof value === "boolean" ? Number(value) : value;
  };
  return {
    ...Object.fromEntries(by.map((dimension) => [DIMENSIONS[dimension].column, cellOf(dimension)])),
    hour: Math.floor((row.firstMs ?? 0) / HOUR_MS),
    scope: scopeOf(row),
  };
}

function totalsOf(row: Row<never, Total["name"]>) {
  return Object.fromEntries(TOTALS.map(({ name, column }) => [column, row[name] ?? "nan"]));
}
