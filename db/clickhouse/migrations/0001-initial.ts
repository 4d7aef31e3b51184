// Released. Never edit it.
import type { Migration, NewTable } from "./schema-editor";

const KIND = `source String, layer String, method String, access String, decision String, blind_spot String, run_evidence String,
  internal UInt8, scope UInt8`;
const EVENT = `rarity UInt8, time_ms Int64, fingerprint Int64, version UInt32, deleted UInt8, segment Int64,
  actor String, run String, client String, domain String, host String, dest_ip String, port Int32, origin String, ${KIND},
  source_file String, access_reason String, status Int32, source_line Int64, duration_ms Float64, bytes_sent Float64,
  bytes_received Float64, path String, own_resource String, relay_target String, details String, resource_hash Int64, connection Int64`;
const TOTALS = `events UInt64, denied UInt64, reads UInt64, writes UInt64, likely_writes UInt64, opaque UInt64, lookups UInt64,
  denied_writes UInt64, posts UInt64, puts UInt64, deletes UInt64, sent_known UInt64, received_known UInt64,
  sent Float64, received Float64, first_ms Int64, last_ms Int64`;

function built(columns: string, orderBy: string, shardBy: string): NewTable {
  const engine = `MergeTree PARTITION BY (day, build) ORDER BY (${orderBy}) SETTINGS index_granularity = 1024`;
  return { columns: `day Int32, build Int64, ${columns}`, engine, shardBy };
}

function replacing(columns: string, orderBy: string, shardBy: string): NewTable {
  return { columns: `${columns}, version UInt64`, engine: `ReplacingMergeTree(version) ORDER BY (${orderBy})`, shardBy };
}

const TABLES: Record<string, NewTable> = {
  // First, so that it tells how the rest is laid out even while another host is still at work.
  properties: replacing("name String, value String", "name", "cityHash64(name)"),
  events: {
    columns: EVENT,
    engine: `ReplacingMergeTree(version) PARTITION BY intDiv(time_ms, 604800000) ORDER BY (rarity, time_ms, fingerprint)
      SETTINGS index_granularity = 1024`,
    shardBy: "intHash64(fingerprint)",
  },
  hours: built(`hour Int32, ${KIND}, eval String, ${TOTALS}`, "hour", "day"),
  actor_days: built(`actor String, run String, eval String, task String, scope UInt8, ${TOTALS}`, "actor", "cityHash64(actor)"),
  domain_days: built(`domain String, eval String, scope UInt8, ${TOTALS}`, "domain", "cityHash64(domain)"),
  visits: built(
    `hour Int32, domain String, host String, dest_ip String, port Int32, actor String, run String, client String,
     eval String, task String, ${KIND}, ${TOTALS}`,
    "domain, actor",
    "cityHash64(domain)",
  ),
  written_events: built(EVENT, "domain, time_ms", "intHash64(fingerprint)"),
  touches: built(
    "wrote UInt8, copied UInt8, resource_hash Int64, actor_hash UInt64, domain String, first_ms Int64, last_ms Int64",
    "wrote, resource_hash",
    "resource_hash",
  ),
  changes: {
    columns: "day Int32, begun UInt64, ended UInt64, noted UInt64, added Int64",
    engine: "SummingMergeTree ORDER BY day",
    shardBy: "day",
  },
  days: replacing(
    "day Int32, build Int64, added Int64, changes UInt64, events UInt64, frozen UInt8, retired String",
    "day",
    "day",
  ),
  runs: replacing(
    "run String, eval String, task String, model String, client_ip String, transcript String, started_ms Int64, ended_ms Int64",
    "run",
    "cityHash64(run)",
  ),
  segments: replacing(
    `head String, id String, source String, path String, format String, provisional String,
     tag Int64, start_byte Int64, end_byte Int64, lines Int64, ingested_ms Int64,
     records Int64, stored Int64, merged Int64, skipped Int64, duplicate Int64, rejected Int64,
     remark_types Array(String), remark_reasons Array(String), remark_examples Array(String),
     remark_counts Array(Int64), remark_times Array(Int64), withdrawn UInt8`,
    "head, id",
    "cityHash64(head)",
  ),
  workers: replacing("id String, status String", "id", "cityHash64(id)"),
};

export const initial: Migration = {
  async apply(schema) {
    await schema.createDatabase();
    for (const [name, table] of Object.entries(TABLES)) await schema.createTable(name, table);
  },
};
