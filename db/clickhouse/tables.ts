// The tables as today's code uses them. Migrations make them, and a test compares the two.
import { type ColumnPart, eventColumns } from "../../lib/event/columns";
import { DAY_MS } from "../../lib/time/periods";
import { codecOf, EVENT_TYPES, isPlain, VERSION_TYPES } from "./event-rows";
import { TOTALS } from "./vocabulary";

export interface TableDefinition {
  columns: Record<string, string>;
  engine: string;
  /** Rows that replace each other must meet on one shard, so this follows from the sorting key. */
  shardBy: string;
}

function typed<Name extends string>(type: string, ...names: Name[]) {
  return Object.fromEntries(names.map((name) => [name, type])) as Record<Name, string>;
}

function typesOf(...parts: ColumnPart[]) {
  const columns = eventColumns(...parts).filter(isPlain);
  return Object.fromEntries(columns.map((column) => [column.name, codecOf(column).type]));
}

/** What a run's manifest says and queries can ask for. It is in `runs` and in the rollups, and not in `events`. */
export const RUN_COLUMNS = eventColumns("run").filter(({ dimension, filter }) => dimension || filter);
export const FROM_RUNS = RUN_COLUMNS.map(({ name }) => name);

const RUN_TYPES = typed("String", ...FROM_RUNS);
const TOTAL_TYPES = Object.fromEntries(TOTALS.map(({ column, type }) => [column, type]));

/** What each rollup tells events apart by besides their day, from the smallest rollup to the largest. */
export const ROLLUP_KEYS = {
  hourly_traffic: { hour: "Int32", ...typesOf("kind"), eval: "String", scope: "UInt8" },
  daily_actors: { ...typed("String", "actor", "run"), ...RUN_TYPES, scope: "UInt8" },
  daily_destinations: { ...typed("String", "destination", "domain", "eval"), scope: "UInt8" },
  daily_traffic: { hour: "Int32", actor: "String", ...typesOf("endpoint", "sender", "kind"), ...RUN_TYPES, scope: "UInt8" },
};
export type RollupName = keyof typeof ROLLUP_KEYS;

/** Each build of a day is a partition of its own: it counts once `days` names it, and is dropped whole. */
function built(columns: Record<string, string>, orderBy: string, shardBy: string): TableDefinition {
  const engine = `MergeTree PARTITION BY (day, build) ORDER BY (${orderBy}) SETTINGS index_granularity = 1024`;
  return { columns: { day: "Int32", build: "Int64", ...columns }, engine, shardBy };
}

function replacing(columns: Record<string, string>, orderBy: string, shardBy: string): TableDefinition {
  return { columns: { ...columns, version: "UInt64" }, engine: `ReplacingMergeTree(version) ORDER BY (${orderBy})`, shardBy };
}

export const TABLES = {
  events: {
    columns: { ...VERSION_TYPES, ...EVENT_TYPES },
    engine: `ReplacingMergeTree(version) PARTITION BY intDiv(time_ms, ${7 * DAY_MS}) ORDER BY (rarity, time_ms, fingerprint)
      SETTINGS index_granularity = 1024`,
    shardBy: "intHash64(fingerprint)",
  },
  hourly_traffic: built({ ...ROLLUP_KEYS.hourly_traffic, ...TOTAL_TYPES }, "hour", "day"),
  daily_actors: built({ ...ROLLUP_KEYS.daily_actors, ...TOTAL_TYPES }, "actor", "cityHash64(actor)"),
  daily_destinations: built({ ...ROLLUP_KEYS.daily_destinations, ...TOTAL_TYPES }, "destination", "cityHash64(destination)"),
  daily_traffic: built({ ...ROLLUP_KEYS.daily_traffic, ...TOTAL_TYPES }, "destination, actor", "cityHash64(destination)"),
  /** Where each hop led, so that a filter by hop can use the rollups' order. */
  relays: built(typed("String", "domain", "destination"), "domain", "cityHash64(domain)"),
  /** Each resource's first allowed write of the day. */
  first_writes: built(typed("Int64", "resource_hash", "first_ms"), "resource_hash", "resource_hash"),
  /** A second copy of the events that are `written`. Among the others they lie too thinly to be read quickly. */
  written_resource_events: built(EVENT_TYPES, "destination, time_ms", "intHash64(fingerprint)"),
  changes: {
    columns: { day: "Int32", ...typed("UInt64", "begun", "ended", "noted", "joins"), added: "Int64" },
    engine: "SummingMergeTree ORDER BY day",
    shardBy: "day",
  },
  days: replacing(
    {
      day: "Int32",
      ...typed("Int64", "build", "added"),
      ...typed("UInt64", "changes", "events"),
      frozen: "UInt8",
      retired: "String",
    },
    "day",
    "day",
  ),
  runs: replacing(
    {
      ...typed("String", "run", "eval", "task", "model", "client_ip", "transcript"),
      ...typed("Int64", "started_ms", "ended_ms"),
      // Any number can be a score, so only empty text can stand for none.
      score: "String",
    },
    "run",
    "cityHash64(run)",
  ),
  segments: replacing(
    {
      ...typed("String", "head", "id", "source", "path", "format", "provisional"),
      ...typed("Int64", "tag", "start_byte", "end_byte", "lines", "ingested_ms"),
      ...typed("Int64", "records", "stored", "merged", "skipped", "duplicate", "rejected"),
      ...typed("Array(String)", "remark_types", "remark_reasons", "remark_examples"),
      ...typed("Array(Int64)", "remark_counts", "remark_times"),
      withdrawn: "UInt8",
    },
    "head, id",
    "cityHash64(head)",
  ),
  /** The batches that must be completed if their worker is killed. A second row with the opposite sign closes one. */
  open_batches: {
    columns: { id: "Int64", sign: "Int8", ...typed("String", "plan", "event_rows") },
    engine: "CollapsingMergeTree(sign) ORDER BY id",
    shardBy: "id",
  },
  workers: replacing(typed("String", "id", "status"), "id", "cityHash64(id)"),
  properties: replacing(typed("String", "name", "value"), "name", "cityHash64(name)"),
} satisfies Record<string, TableDefinition>;

export type TableName = keyof typeof TABLES;

export const BUILT_TABLES = (Object.keys(TABLES) as TableName[]).filter(
  (name) => "build" in TABLES[name].columns && name !== "days",
);
