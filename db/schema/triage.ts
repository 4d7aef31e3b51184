import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { ALERT_STATES, type SignalKind } from "../../lib/alert/alert";
import { ENTRY_ACTIONS } from "../../lib/triage/entry";
import type { Dismissal } from "../../lib/triage/escalation";
import type { SeenChannels } from "../../lib/triage/seen-channels";

/** Append-only. An entry that sets a state is written in the same transaction as `alerts.state`. */
export const triageEntries = sqliteTable(
  "triage_entries",
  {
    id: integer("id").primaryKey(),
    alertId: text("alert_id").notNull(),
    batch: text("batch").notNull(),
    atMs: integer("at_ms").notNull(),
    author: text("author").notNull(),
    action: text("action", { enum: ENTRY_ACTIONS }).notNull(),
    fromState: text("from_state", { enum: ALERT_STATES }),
    toState: text("to_state", { enum: ALERT_STATES }),
    note: text("note"),
    /** Kept with each dismissal, to tell later whether the alert escalated. */
    dismissal: text("evidence", { mode: "json" }).$type<Dismissal>(),
  },
  (table) => [index("triage_entries_by_alert").on(table.alertId), index("triage_entries_by_batch").on(table.batch)],
);

export const suppressions = sqliteTable("suppressions", {
  id: integer("id").primaryKey(),
  alertId: text("alert_id").notNull(),
  batch: text("batch").notNull(),
  kinds: text("kinds", { mode: "json" }).$type<SignalKind[]>().notNull(),
  path: text("path"),
  eval: text("eval"),
  channels: text("channels", { mode: "json" }).$type<SeenChannels>().notNull().default({}),
  reason: text("reason").notNull(),
  author: text("author").notNull(),
  createdMs: integer("created_ms").notNull(),
  expiresMs: integer("expires_ms").notNull(),
  liftedMs: integer("lifted_ms"),
});
