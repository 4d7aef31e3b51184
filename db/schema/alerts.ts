import { sql } from "drizzle-orm";
import { index, integer, primaryKey, real, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { ALERT_STATES, SEVERITIES, type SignalKind, type Subject } from "../../lib/alert/alert";
import type { EvidencePart, EvidenceTotals, Reach } from "../../lib/alert/evidence";

/** Holds for the few alerts that may name other domains than their subject. */
export const NAMES_OTHER_DOMAINS = sql`(subject_type != 'domain' OR instr(domains, ',') > 0)`;

export const NAMES_A_DEAD_DROP = sql`evidence ->> '$[0].type' = 'dead_drop'`;

/** What an alert's totals were counted from. */
export interface CountedEvidence {
  /** It had only low signals. */
  isLow: boolean;
  /** By day, a digest of the evidence that starts on it. */
  starts: Record<number, number>;
}

/** Analysis writes every column but `state`. */
export const alerts = sqliteTable(
  "alerts",
  {
    id: text("id").primaryKey(),
    subjectType: text("subject_type").$type<Subject["type"]>().notNull(),
    subject: text("subject").notNull(),
    state: text("state", { enum: ALERT_STATES }).notNull().default("new"),
    severity: text("severity", { enum: SEVERITIES }).notNull(),
    /** The lead signal's sentence, or why the alert was retired. */
    finding: text("summary").notNull(),
    domains: text("domains", { mode: "json" }).$type<string[]>().notNull(),
    signalCount: integer("signal_count").notNull(),
    /** Log times: where the earliest evidence starts, and when the first and the latest signal fired. */
    sinceMs: integer("since_ms").notNull(),
    firstSignalMs: integer("first_signal_ms").notNull(),
    lastSignalMs: integer("last_signal_ms").notNull(),
    /** Why it has no signal, while it has none. */
    retired: text("retired"),
    /** Its signals have changed since its evidence was counted. */
    isStale: integer("is_stale", { mode: "boolean" }).notNull().default(true),
    totals: text("totals", { mode: "json" }).$type<EvidenceTotals>(),
    counted: text("counted", { mode: "json" }).$type<CountedEvidence>(),
  },
  (table) => [
    // Every page counts the inbox, and this spares it the table.
    index("alerts_by_severity").on(table.severity, table.lastSignalMs, table.state, table.signalCount, table.id),
    index("alerts_naming_others").on(table.id).where(NAMES_OTHER_DOMAINS),
    index("alerts_stale").on(table.id).where(sql`is_stale`),
  ],
);

/** Derived from events, and replaced whenever they change. Nothing may refer to a signal's row. */
export const signals = sqliteTable(
  "signals",
  {
    alertId: text("alert_id").notNull(),
    /** The day whose review raised it. A long connection may put `at_ms` on a later one. */
    day: integer("day").notNull().default(0),
    kind: text("kind").$type<SignalKind>().notNull(),
    severity: text("severity", { enum: SEVERITIES }).notNull(),
    atMs: integer("at_ms").notNull(),
    sinceMs: integer("since_ms").notNull(),
    summary: text("summary").notNull(),
    numbers: text("numbers", { mode: "json" }).$type<Record<string, number>>().notNull(),
    domains: text("domains", { mode: "json" }).$type<string[]>().notNull(),
    evals: text("evals", { mode: "json" }).$type<string[]>().notNull(),
    resources: text("resources", { mode: "json" }).$type<string[]>().notNull(),
    evidence: text("evidence", { mode: "json" }).$type<EvidencePart[]>().notNull().default([]),
    /** Set when the evidence is counted. */
    reach: text("reach", { mode: "json" }).$type<Reach>(),
  },
  (table) => [
    index("signals_by_alert").on(table.alertId),
    // A review counts and lists a week's signals from this alone.
    index("signals_by_time").on(table.atMs, table.severity, table.kind, table.alertId),
    index("signals_by_day").on(table.day),
    index("signals_of_dead_drops").on(table.alertId).where(NAMES_A_DEAD_DROP),
  ],
);

const whole = (name: string) => integer(name).notNull();

/** What each run did in each alert's evidence on each day. An empty `actor` stands for events without a run or a client. */
export const evidenceDays = sqliteTable(
  "evidence_days",
  {
    day: whole("day"),
    alertId: text("alert_id").notNull(),
    actor: text("actor").notNull(),
    isRun: integer("is_run", { mode: "boolean" }).notNull(),
    eval: text("eval"),
    events: whole("events"),
    requests: whole("requests"),
    denied: whole("denied"),
    reads: whole("reads"),
    writes: whole("writes"),
    likelyWrites: whole("likely_writes"),
    opaque: whole("opaque"),
    lookups: whole("lookups"),
    deniedWrites: whole("denied_writes"),
    posts: whole("posts"),
    puts: whole("puts"),
    deletes: whole("deletes"),
    sentUnknown: whole("sent_unknown"),
    bytesSent: real("bytes_sent"),
    bytesReceived: real("bytes_received"),
    firstMs: integer("first_ms"),
    lastMs: integer("last_ms"),
    /** Its reads of what another run wrote. The rest describes the first of them. */
    readsOfOthers: whole("reads_of_others"),
    firstReadMs: integer("first_read_ms"),
    resource: text("resource"),
    writtenBy: text("written_by"),
    writtenMs: integer("written_ms"),
  },
  (table) => [primaryKey({ columns: [table.day, table.alertId, table.actor] })],
);

/** The revision of each day that the detectors last saw, and a digest of the settings that they used. */
export const detectedDays = sqliteTable("detected_days", {
  day: integer("day").primaryKey(),
  revision: integer("revision").notNull(),
  settings: text("settings").notNull(),
});
