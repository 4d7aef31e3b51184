import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { WeekReport, WeekStamp } from "../../lib/review/week-report";

/** Append-only: signing a week off again adds a row. */
export const reviews = sqliteTable(
  "reviews",
  {
    id: integer("id").primaryKey(),
    weekStartMs: integer("week_start_ms").notNull(),
    author: text("author").notNull(),
    signedMs: integer("signed_ms").notNull(),
    note: text("note"),
    acceptedBlindSpots: text("accepted_blind_spots", { mode: "json" }).$type<string[]>().notNull(),
    /** These two repeat parts of the report, so that a list of reviews need not read any. */
    stamp: text("stamp", { mode: "json" }).$type<WeekStamp>().notNull(),
    openAlerts: integer("open_alerts").notNull(),
    /** The week as it stood, so that the record outlives late logs and retention. */
    report: text("report", { mode: "json" }).$type<WeekReport>().notNull(),
  },
  (table) => [index("reviews_by_week").on(table.weekStartMs)],
);
