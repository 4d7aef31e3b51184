import { sql } from "drizzle-orm";
import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";

const counts = () => ({
  records: integer("records").notNull(),
  stored: integer("stored").notNull(),
  merged: integer("merged").notNull(),
  skipped: integer("skipped").notNull(),
  duplicate: integer("duplicate").notNull(),
  rejected: integer("rejected").notNull(),
  ingestedMs: integer("ingested_ms").notNull(),
});

/** Keeps the sum of its segments' counts, since a followed file has a segment for every few seconds. */
export const files = sqliteTable(
  "files",
  {
    id: integer("id").primaryKey(),
    source: text("source").notNull(),
    path: text("path").notNull(),
    format: text("format").notNull(),
    ...counts(),
  },
  (table) => [uniqueIndex("files_by_path").on(table.path, table.source, table.format)],
);

export const segments = sqliteTable(
  "segments",
  {
    head: text("head").notNull(),
    endByte: integer("end_byte").notNull(),
    id: text("id").notNull(),
    fileId: integer("file_id").notNull(),
    startByte: integer("start_byte").notNull(),
    lines: integer("lines").notNull(),
    provisional: text("provisional"),
    ...counts(),
  },
  (table) => [
    primaryKey({ columns: [table.head, table.endByte, table.id] }),
    index("segments_with_rejections").on(table.fileId, table.ingestedMs).where(sql`rejected > 0`),
  ],
);

export const remarks = sqliteTable(
  "remarks",
  {
    fileId: integer("file_id").notNull(),
    type: text("type").notNull(),
    reason: text("reason").notNull(),
    /** The day of a loss, and otherwise 0. */
    day: integer("day").notNull(),
    /** The provisional segment that it may be withdrawn with, and otherwise empty. */
    segmentId: text("segment_id").notNull(),
    count: integer("count").notNull(),
    line: integer("line"),
    text: text("text"),
    timeMs: integer("time_ms"),
  },
  (table) => [
    primaryKey({ columns: [table.fileId, table.type, table.reason, table.day, table.segmentId] }),
    index("remarks_by_type").on(table.type),
  ],
);

export const workers = sqliteTable("workers", {
  id: text("id").primaryKey(),
  paths: text("paths").notNull(),
  state: text("state").notNull(),
  error: text("error"),
  startedMs: integer("started_ms").notNull(),
  heartbeatMs: integer("heartbeat_ms").notNull(),
});

/** Counters that tell a process when another one has outdated what it holds in memory. */
export const counters = sqliteTable("counters", {
  name: text("name").primaryKey(),
  value: integer("value").notNull(),
});
