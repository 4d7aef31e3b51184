import { MINUTE_MS } from "../../lib/time/periods";
import type { Connection } from "./connection";
import { type Day, readDays } from "./days";
import { isIn, literal } from "./sql";
import { BUILT_TABLES } from "./tables";

/** A query learns the builds first and reads them a moment later. */
export const KEEP_RETIRED_MS = MINUTE_MS;

export function stillRead({ retired }: Day, nowMs: number): Day["retired"] {
  return retired.filter(([, retiredMs]) => retiredMs > nowMs - KEEP_RETIRED_MS);
}

/** Drops the builds that were replaced, or cut short and since made good. */
export async function dropOldBuilds(connection: Connection, nowMs: number): Promise<void> {
  const days = new Map((await readDays(connection)).map((day) => [day.day, day]));
  const tables = new Map(BUILT_TABLES.map((name) => [connection.localName(name), connection.localTable(name)]));
  const sql = `SELECT DISTINCT table, partition FROM system.parts
    WHERE active AND database = ${literal(connection.target.database)} AND ${isIn("table", [...tables.keys()])}`;
  await Promise.all(
    connection.shards.map(async (shard) => {
      for (const [table, partition] of await shard.tuples<[string, string]>(sql)) {
        const [number, build] = (partition.match(/-?\d+/g) ?? []).map(Number) as [number, number];
        const day = days.get(number);
        if (!day) continue;
        const isReplaced = build < day.build && !stillRead(day, nowMs).some(([retired]) => retired === build);
        if (!isReplaced) continue;
        await shard.run(`ALTER TABLE ${tables.get(table)} DROP PARTITION (${literal(number)}, ${literal(build)})`);
      }
    }),
  );
}
