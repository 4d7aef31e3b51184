import { InputError } from "../../lib/errors";
import { StoreUnavailableError } from "../../lib/store/event-store";
import type { Connection } from "./connection";
import { markChanged, readDays } from "./days";
import { MissingTableError } from "./errors";
import { MIGRATIONS } from "./migrations";
import { SchemaEditor } from "./migrations/schema-editor";
import { refreshDays } from "./refresh";
import { type Server, TIMEOUT_MS } from "./server";
import { isIn, literal } from "./sql";
import { TABLES, type TableName } from "./tables";

interface Schema {
  /** The number of migrations that it has had. */
  version: number;
  createdMs: number;
  /** Set while an upgrade has days to build again: the newest build from before it. */
  lastOldBuild?: number;
}

/** Above any time in milliseconds, which is what orders other properties. */
const SCHEMA_ROW_STEP = 2 ** 43;

/** The first version of ClickHouse that is sure to have the settings for syncing. */
const SYNCS_SINCE = 21;

const MOST_ATTEMPTS = 10;

/** Creates or upgrades the tables, and refuses those that this version or these settings do not fit. */
export async function prepareSchema(connection: Connection): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await prepareOnce(connection);
    } catch (error) {
      // An old server cannot list its tables while another process's upgrade drops one.
      if (!(error instanceof MissingTableError) || attempt === MOST_ATTEMPTS) throw error;
    }
  }
}

async function prepareOnce(connection: Connection): Promise<void> {
  const { database, cluster, server } = connection.target;
  const place = `The database ${database} at ${server.origin}`;
  const sql = `SELECT name FROM system.tables WHERE database = ${literal(database)}`;
  const tables = new Set((await connection.server.tuples<[string]>(sql, TIMEOUT_MS.lookup)).flat());
  // `properties` is created first, so it tells how the rest is laid out even while another host is still at work.
  if (tables.has("properties") || tables.has("properties_local")) {
    connection.sharded = tables.has("properties_local");
    if (cluster && !connection.sharded) {
      throw new InputError(`${place} was set up without shards. Remove clickhouse.cluster, or name a new database.`);
    }
  } else if (Object.keys(TABLES).some((name) => tables.has(name))) {
    throw new InputError(`${place} has another program's tables. Name a new database.`);
  }
  if (cluster) await checkCluster(connection.server, cluster.name, cluster.shards.length);

  const stored = tables.has("properties") ? await storedSchema(connection) : null;
  const schema = stored ?? { version: 0, createdMs: Date.now() };
  if (schema.version > MIGRATIONS.length) throw new InputError(`${place} belongs to a newer Egresscope. Upgrade this one.`);
  connection.firstRevision = schema.createdMs * 1000;
  if (connection.knowsShards) {
    await migrate(connection, schema);
    await Promise.all(connection.shards.map((shard) => syncInserts(connection, shard)));
  } else if (schema.version < MIGRATIONS.length) {
    throw new StoreUnavailableError(`${place} waits to be set up or upgraded by a host that has clickhouse.shards.`);
  }
}

async function migrate(connection: Connection, from: Schema): Promise<void> {
  const editors = connection.servers.map((server) => new SchemaEditor(server, connection.target));
  let schema = from;
  for (const { apply, rebuildsDays } of MIGRATIONS.slice(from.version)) {
    await Promise.all(editors.map(apply));
    schema = { ...schema, version: schema.version + 1, ...(rebuildsDays && { lastOldBuild: await newestBuild(connection) }) };
    await saveSchema(connection, schema);
  }
  const { lastOldBuild, ...finished } = schema;
  if (lastOldBuild === undefined) return;
  const outdated = (await readDays(connection)).filter(({ build }) => build <= lastOldBuild);
  await markChanged(connection, outdated);
  await refreshDays(connection);
  await saveSchema(connection, finished);
}

async function newestBuild(connection: Connection): Promise<number> {
  return (await connection.server.tuples<[number]>(`SELECT max(build) FROM ${connection.table("days")}`))[0]?.[0] ?? 0;
}

/** A process that lags behind another can never set the schema back. */
function saveSchema(connection: Connection, schema: Schema): Promise<void> {
  const progress = 2 * schema.version + (schema.lastOldBuild === undefined ? 1 : 0);
  return saveProperty(connection, "schema", JSON.stringify(schema), progress * SCHEMA_ROW_STEP);
}

/**
 * Makes an insert wait for the disk, so that a power cut cannot take rows that the ledger or `days` lists. This is no migration,
 * since the server may be upgraded at any time.
 */
async function syncInserts(connection: Connection, shard: Server): Promise<void> {
  if ((await shard.version()) < SYNCS_SINCE) return;
  const names = (Object.keys(TABLES) as TableName[]).filter((name) => name !== "workers");
  const tables = new Map(names.map((name) => [connection.localName(name), connection.localTable(name)]));
  const unsynced = await shard.tuples<[string]>(
    `SELECT name FROM system.tables WHERE database = ${literal(connection.target.database)}
     AND ${isIn("name", [...tables.keys()])} AND position(engine_full, 'fsync_after_insert') = 0`,
    TIMEOUT_MS.lookup,
  );
  for (const [name] of unsynced) {
    await shard.run(`ALTER TABLE ${tables.get(name)} MODIFY SETTING fsync_after_insert = 1, fsync_part_directory = 1,
      min_rows_to_fsync_after_merge = 1`);
  }
}

async function storedSchema(connection: Connection): Promise<Schema | null> {
  try {
    return JSON.parse((await readProperties(connection)).get("schema") ?? "null");
  } catch (error) {
    if (error instanceof MissingTableError) return null;
    throw error;
  }
}

async function checkCluster(server: Server, name: string, shards: number): Promise<void> {
  const members = await server.tuples<[shard: number]>(
    `SELECT shard_num FROM system.clusters WHERE cluster = ${literal(name)}`,
    TIMEOUT_MS.lookup,
  );
  const place = `The cluster ${name} at ${server.address.origin}`;
  if (members.length === 0) throw new InputError(`${place} is not defined. Add it to the servers' remote_servers.`);
  if (new Set(members.flat()).size < members.length) throw new InputError(`${place} has replicas, which are not supported.`);
  if (members.length !== shards) {
    throw new InputError(`${place} has ${members.length} shards, but clickhouse.shards lists ${shards}.`);
  }
}

export async function readProperties(connection: Connection): Promise<Map<string, string>> {
  const sql = `SELECT name, value FROM ${connection.table("properties")} FINAL`;
  return new Map(await connection.server.tuples<[string, string]>(sql, TIMEOUT_MS.lookup));
}

export function saveProperty(connection: Connection, name: string, value: string, version = Date.now()): Promise<void> {
  return connection.insert("properties", [{ name, value, version }]);
}
