import { sql } from "drizzle-orm";
import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { ALERT_STATES, SEVERITIES, SIGNAL_KINDS, type Subject } from "../../lib/alert/alert";

/** Holds for the few alerts that may name other domains than their subject. */
export const NAMES_OTHER_DOMAINS = sql`(subject_type != 'domain' OR instr(domains, ',') > 0)`;

/** Detection writes every column but `state`. An alert that loses all its signals is deleted, unless it was ever triaged. */
export const alerts = sqliteTable(
  "alerts",
  {
    id: text("id").primaryKey(),
    subjectType: text("subject_type").$type<Subject["type"]>().notNull(),
    subject: text("subject").notNull(),
    state: text("state", { enum: ALERT_STATES }).notNull().default("new"),
    severity: text("severity", { enum: SEVERITIES }).notNull(),
    summary: text("summary").notNull(),
    domains: text("domains", { mode: "json" }).$type<string[]>().notNull(),
    signalCount: integer("signal_count").notNull(),
    /** Log times: where the earliest evidence starts, and when the first and the latest signal fired. */
    sinceMs: integer("since_ms").notNull(),
    firstSignalMs: integer("first_signal_ms").notNull(),
    lastSignalMs: integer("last_signal_ms").notNull(),
  },
  (table) => [
    // Every page counts the inbox, and this spares it the table.
    index("alerts_by_severity").on(table.severity, table.lastSignalMs, table.state, table.signalCount, table.id),
    index("alerts_naming_others").on(table.id).where(NAMES_OTHER_DOMAINS),
  ],
);

/** Derived from events, and replaced whenever they change. Nothing may refer to a signal's row. */
export const signals = sqliteTable(
  "signals",
  {
    alertId: text("alert_id").notNull(),
    /** The day whose review raised it. A long connection may put `at_ms` on a later one. */
    day: integer("day").notNull().default(0),
    kind: text("kind", { enum: SIGNAL_KINDS }).notNull(),
    severity: text("severity", { enum: SEVERITIES }).notNull(),
    atMs: integer("at_ms").notNull(),
    sinceMs: integer("since_ms").notNull(),
    summary: text("summary").notNull(),
    numbers: text("numbers", { mode: "json" }).$type<Record<string, number>>().notNull(),
    domains: text("domains", { mode: "json" }).$type<string[]>().notNull(),
    evals: text("evals", { mode: "json" }).$type<string[]>().notNull(),
    resources: text("resources", { mode: "json" }).$type<string[]>().notNull(),
  },
  (table) => [
    index("signals_by_alert").on(table.alertId),
    // A review counts and lists a week's signals from this alone.
    index("signals_by_time").on(table.atMs, table.severity, table.kind, table.alertId),
    index("signals_by_day").on(table.day),
  ],
);

/** The revision of each day that the detectors last saw, and a digest of the settings that they used. */
export const detectedDays = sqliteTable("detected_days", {
  day: integer("day").primaryKey(),
  revision: integer("revision").notNull(),
  settings: text("settings").notNull(),
});
