// A copy of the whole store in a database beside it, for trying out what must not change the real one. The servers make it
// themselves, so it has the rollups of pruned days too, and no event crosses to this host.
import { InputError } from "../../lib/errors";
import type { ClickHouseTarget } from "../../lib/store/clickhouse-settings";
import { ClickHouseEventStore } from "./clickhouse-event-store";
import { Connection } from "./connection";
import { type Day, inBuilds, readDays, saveDays } from "./days";
import { prepareSchema, readProperties, saveProperty } from "./schema";
import { BUILT_TABLES, TABLES, type TableName } from "./tables";

/** The id of the process that made it. */
const MARK = "scratch copy of";

/** `changes` comes last, so that a day on which a worker stores events meanwhile is built again. */
const COPIED: TableName[] = ["properties", ...BUILT_TABLES, "open_batches", "segments", "runs", "events", "changes"];

export interface ScratchCopy {
  store: ClickHouseEventStore;
  drop(): Promise<void>;
}

/** Replaces any copy that a killed process left. */
export async function makeScratchCopy(target: ClickHouseTarget): Promise<ScratchCopy> {
  const scratchTarget = { ...target, database: `${target.database}_dry_run` };
  const [real, scratch] = [new Connection(target), new Connection(scratchTarget)];
  try {
    await prepareSchema(real);
    real.requireShards();
    await claim(scratch);
    try {
      while (!(await copyTables(real, scratch))) await claim(scratch);
    } catch (error) {
      await Promise.allSettled([dropDatabase(scratchTarget)]);
      throw error;
    }
  } finally {
    await Promise.all([real.close(), scratch.close()]);
  }
  return { store: new ClickHouseEventStore(scratchTarget), drop: () => dropDatabase(scratchTarget) };
}

/** Leaves it empty and marked as scratch, unless somebody keeps events under that name. */
async function claim(scratch: Connection): Promise<void> {
  await prepareSchema(scratch);
  const { database } = scratch.target;
  const owner = (await readProperties(scratch)).get(MARK);
  if (owner) {
    if (isRunning(Number(owner)))
      throw new InputError(`Another dry run (process ${owner}) is using the ClickHouse database ${database}.`);
    await dropDatabase(scratch.target);
    await prepareSchema(scratch);
  } else if ((await readDays(scratch)).length > 0) {
    throw new InputError(`A dry run needs the ClickHouse database ${database}, which holds events of its own.`);
  }
  await saveProperty(scratch, MARK, String(process.pid));
}

function isRunning(pid: number): boolean {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Says whether the copy is good, which it is not if days were pruned meanwhile. */
async function copyTables(real: Connection, scratch: Connection): Promise<boolean> {
  const days = await readDays(real);
  const current = inBuilds(days);
  await saveDays(scratch, days);
  for (const name of COPIED) {
    const columns = Object.keys(TABLES[name].columns).join(", ");
    const rows = `${real.table(name)} ${BUILT_TABLES.includes(name) ? `WHERE ${current}` : ""}`;
    await real.server.run(`INSERT INTO ${scratch.table(name)} (${columns}) SELECT ${columns} FROM ${rows}`);
  }
  const prunedBuilds = (all: readonly Day[]) => inBuilds(all.filter(({ frozen }) => frozen));
  return prunedBuilds(await readDays(real)) === prunedBuilds(days);
}

async function dropDatabase(target: ClickHouseTarget): Promise<void> {
  const connection = new Connection(target);
  try {
    for (const server of connection.servers) await server.run(`DROP DATABASE IF EXISTS \`${target.database}\``);
  } finally {
    await connection.close();
  }
}
