import { setTimeout as sleep } from "node:timers/promises";
import { StoreUnavailableError } from "../../lib/store/event-store";
import { DAY_MS } from "../../lib/time/periods";
import type { Connection } from "./connection";
import { readDays, saveDays } from "./days";
import { dropOldBuilds } from "./old-builds";
import { type Server, TIMEOUT_MS } from "./server";
import { literal } from "./sql";
import type { TableName } from "./tables";

const POLL_MS = 100;
const PLACE = "concat(toString(rarity), ' ', toString(fingerprint))";

/** The rollups must be fresh. Days are frozen first, so that none is ever rebuilt from what is left of it. */
export async function prune(connection: Connection, beforeDay: number, kept: readonly string[]): Promise<number> {
  const thawed = (await readDays(connection)).filter(({ day, frozen }) => day < beforeDay && !frozen);
  await saveDays(
    connection,
    thawed.map((day) => ({ ...day, frozen: true })),
  );
  const deleted = await deleteEvents(connection, beforeDay, kept);
  await dropOldBuilds(connection, Date.now());
  return deleted;
}

async function deleteEvents(connection: Connection, beforeDay: number, kept: readonly string[]): Promise<number> {
  // A mutation may hold no subquery, so these lists are always written out.
  const among = (column: string, values: readonly string[]) =>
    values.length === 0 ? "0" : `${column} IN (${values.map(literal).join(",")})`;
  const isOld = `time_ms < ${literal(beforeDay * DAY_MS)}`;
  const isKept = `${among("domain", kept)} OR ${among("relay_target", kept.filter(Boolean))}`;
  const events = connection.table("events");
  const [[deleted] = [0]] = await connection.server.tuples<[number]>(
    `SELECT count() FROM ${events} FINAL WHERE ${isOld} AND deleted = 0 AND NOT (${isKept})`,
    TIMEOUT_MS.upkeep,
  );
  if (deleted === 0) return 0;

  // An earlier version with a kept domain would come back to life once the row that replaces it is gone.
  const replaced = await connection.server.tuples<[string]>(
    `SELECT ${PLACE} FROM ${events} WHERE ${isOld} AND ((${isKept}) OR version > 0) GROUP BY rarity, time_ms, fingerprint
     HAVING max(${isKept}) = 1 AND argMax(${isKept}, version) = 0`,
    TIMEOUT_MS.upkeep,
  );
  const doomed = `${isOld} AND (NOT (${isKept}) OR ${among(PLACE, replaced.flat())})`;
  // The copies go first, since nothing would tell of them once their events are gone.
  await Promise.all(
    connection.shards.map((shard) => deleteRows(connection, shard, "written_resource_events", `${isOld} AND NOT (${isKept})`)),
  );
  await Promise.all(connection.shards.map((shard) => deleteRows(connection, shard, "events", doomed)));
  return deleted;
}

/** The server carries on with a mutation by itself, also after a restart. This only waits for it. */
async function deleteRows(connection: Connection, shard: Server, table: TableName, condition: string): Promise<void> {
  await shard.run(`ALTER TABLE ${connection.localTable(table)} DELETE WHERE ${condition}`);
  const unfinished = `SELECT 1 FROM system.mutations
    WHERE database = ${literal(connection.target.database)} AND table = ${literal(connection.localName(table))} AND is_done = 0`;
  for (const deadlineMs = Date.now() + TIMEOUT_MS.upkeep; Date.now() < deadlineMs; await sleep(POLL_MS)) {
    if ((await shard.tuples(unfinished)).length === 0) return;
  }
  throw new StoreUnavailableError(`ClickHouse at ${shard.address.origin} is still deleting events. See its system.mutations.`);
}
