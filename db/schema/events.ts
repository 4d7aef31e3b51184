import { sql } from "drizzle-orm";
import {
  index,
  integer,
  primaryKey,
  real,
  type SQLiteColumnBuilderBase,
  sqliteTable,
  sqliteView,
  text,
  uniqueIndex,
} from "drizzle-orm/sqlite-core";
import type { ColumnPart } from "../../lib/event/columns";
import { type PlainField, plainColumns } from "../sqlite/layout";

/** The columns of one part of an event, from lib/event/columns.ts. */
function columnsOf(part: ColumnPart) {
  return Object.fromEntries(
    plainColumns(part).map(({ field, name, type, nullable }) => {
      const column = type === "text" || type === "json" ? text(name) : integer(name);
      return [field, nullable ? column : column.notNull()];
    }),
  ) as unknown as Record<PlainField, SQLiteColumnBuilderBase>;
}

export const domains = sqliteTable("domains", {
  id: integer("id").primaryKey(),
  name: text("name").notNull().unique(),
});

export const endpoints = sqliteTable(
  "endpoints",
  {
    id: integer("id").primaryKey(),
    domainId: integer("domain_id").notNull(),
    /** Differs from the domain behind a relay. */
    destinationId: integer("destination_id").notNull(),
    ...columnsOf("endpoint"),
    origin: text("origin"),
  },
  (table) => [
    index("endpoints_by_host").on(table.destinationId, table.host, table.destIp, table.port),
    index("endpoints_relayed").on(table.domainId, table.destinationId).where(sql`domain_id != destination_id`),
  ],
);

/** A run, or a client whose run is not known. Only runs have the columns from `run` on. */
export const actors = sqliteTable(
  "actors",
  {
    id: integer("id").primaryKey(),
    name: text("name"),
    run: text("run"),
    imported: integer("imported").notNull().default(0),
    eval: text("eval"),
    task: text("task"),
    model: text("model"),
    clientIp: text("client_ip"),
    startedMs: integer("started_ms"),
    endedMs: integer("ended_ms"),
    transcript: text("transcript"),
    score: real("score"),
  },
  (table) => [index("actors_by_name").on(table.name), index("actors_by_end").on(table.endedMs).where(sql`imported`)],
);

export const senders = sqliteTable(
  "senders",
  { id: integer("id").primaryKey(), actorId: integer("actor_id").notNull(), ...columnsOf("sender") },
  (table) => [uniqueIndex("senders_by_actor").on(table.actorId, table.client)],
);

/** What rollups tell events apart by. `scope` is 0 for egress, 1 for internal traffic and 2 for flows that a proxy logged. */
export const kinds = sqliteTable("kinds", {
  id: integer("id").primaryKey(),
  scope: integer("scope").notNull(),
  ...columnsOf("kind"),
});

/** A kind, with the other columns that take few values. */
export const variants = sqliteTable(
  "variants",
  {
    id: integer("id").primaryKey(),
    kindId: integer("kind_id").notNull(),
    ...columnsOf("variant"),
  },
  (table) => [index("variants_by_file").on(table.sourceFile, table.kindId)],
);

/** Clustered by time and without a full index, since the rollups say which stretches of time hold a domain or a run. */
export const eventRows = sqliteTable(
  "event_rows",
  {
    ...columnsOf("event"),
    endpointId: integer("endpoint_id").notNull(),
    senderId: integer("sender_id").notNull(),
    variantId: integer("variant_id").notNull(),
    /** The URL without its endpoint's origin. */
    path: text("path"),
    /** Null where the host and the path imply it, and empty where there is none although they would. */
    resource: text("resource"),
  },
  (table) => [
    primaryKey({ columns: [table.timeMs, table.fingerprint] }),
    index("event_rows_by_connection").on(table.connection).where(sql`connection IS NOT NULL`),
    index("event_rows_relayed").on(table.timeMs).where(sql`relay_target IS NOT NULL`),
  ],
);

/** For operators who open the file themselves. */
export const events = sqliteView("events", {}).as(sql`
  SELECT strftime('%Y-%m-%dT%H:%M:%fZ', t.time_ms / 1000.0, 'unixepoch') AS time, t.time_ms, a.run, a.eval, a.task, s.client,
    d.name AS domain, p.host, p.port, p.dest_ip, k.method, p.origin || t.path AS url,
    nullif(coalesce(t.resource, iif(p.host GLOB 'www.*', substr(p.host, 5), p.host) || t.path), '') AS resource,
    k.access, v.access_reason, k.decision, v.status, t.bytes_sent, t.bytes_received, t.duration_ms,
    k.internal, k.scope = 2 AS seen_by_proxy, k.source, v.source_file, t.source_line, coalesce(t.relay_target, d.name) AS destination, a.model
  FROM event_rows t
  JOIN endpoints p ON p.id = t.endpoint_id JOIN domains d ON d.id = p.domain_id
  JOIN senders s ON s.id = t.sender_id JOIN actors a ON a.id = s.actor_id
  JOIN variants v ON v.id = t.variant_id JOIN kinds k ON k.id = v.kind_id`);

export const runs = sqliteView("runs", {}).as(sql`
  SELECT run, eval, task, model, client_ip, started_ms, ended_ms, score FROM actors WHERE run IS NOT NULL`);
