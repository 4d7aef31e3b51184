import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { SEVERITIES, type SignalKind } from "../../lib/alert/alert";
import { TOPICS, WEBHOOK_FORMATS } from "../../lib/notify/settings";
import type { SeenChannels } from "../../lib/triage/seen-channels";

/** One row for each message and receiver. Addresses and secrets stay in the configuration. */
export const outbox = sqliteTable(
  "outbox",
  {
    id: integer("id").primaryKey(),
    /** The same in every attempt, so that a receiver can drop a repeat. */
    messageId: text("message_id").notNull(),
    webhook: text("webhook").notNull(),
    topic: text("topic", { enum: TOPICS }).notNull().default("alerts"),
    /** The format that `body` was written in. */
    format: text("format", { enum: WEBHOOK_FORMATS }).notNull().default("json"),
    reference: text("reference").notNull(),
    body: text("body").notNull(),
    queuedMs: integer("queued_ms").notNull(),
    attempts: integer("attempts").notNull().default(0),
    nextAttemptMs: integer("next_attempt_ms").notNull(),
    deliveredMs: integer("delivered_ms"),
    lastError: text("last_error"),
    cancelledMs: integer("cancelled_ms"),
    cancelledBy: text("cancelled_by"),
  },
  (table) => [index("outbox_by_reference").on(table.reference), index("outbox_by_delivery").on(table.deliveredMs, table.webhook)],
);

/** What each receiver has been told about each alert. */
export const announcements = sqliteTable(
  "announcements",
  {
    webhook: text("webhook").notNull(),
    alertId: text("alert_id").notNull(),
    severity: text("severity", { enum: SEVERITIES }).notNull(),
    kinds: text("kinds", { mode: "json" }).$type<SignalKind[]>().notNull(),
    channels: text("channels", { mode: "json" }).$type<SeenChannels>().notNull().default({}),
    reopenings: integer("reopenings").notNull(),
  },
  (table) => [primaryKey({ columns: [table.webhook, table.alertId] })],
);
