import { count, eq } from "drizzle-orm";
import { findAlerts } from "../../db/alerts/find-alerts";
import { enqueue } from "../../db/notify/outbox";
import { announcements } from "../../db/schema/notifications";
import { triageEntries } from "../../db/schema/triage";
import { inTransaction } from "../../db/transaction";
import type { Workspace } from "../../db/workspace";
import { type AlertNews, alertMessages } from "../../lib/notify/alert-messages";
import { type Webhook, webhooksFor } from "../../lib/notify/settings";
import {
  type Alert,
  activeSignals,
  headlineOf,
  INBOX_SEVERITY,
  isAtLeast,
  kindsOf,
  OPEN_STATES,
} from "../../lib/triage/alert-record";

type Announcement = typeof announcements.$inferSelect;

/** Queues what each receiver has not been told yet. The messages and the record of them commit together. */
export function announceAlerts(workspace: Workspace, nowMs: number): void {
  const { db, settings } = workspace;
  for (const webhook of webhooksFor(settings.notifications, "alerts")) {
    if (untold(workspace, webhook, nowMs).length === 0) continue;
    inTransaction(db, () => {
      // Asked again under the write lock, in case another process just did the same.
      const news = untold(workspace, webhook, nowMs);
      for (const message of alertMessages(news, nowMs)) enqueue(workspace, webhook, message.path, message, nowMs);
      for (const { told } of news) {
        const target = [announcements.webhook, announcements.alertId];
        db.insert(announcements).values(told).onConflictDoUpdate({ target, set: told }).run();
      }
    });
  }
}

function untold({ db }: Workspace, webhook: Webhook, nowMs: number): (AlertNews & { told: Announcement })[] {
  const rows = db.select().from(announcements).where(eq(announcements.webhook, webhook.name)).all();
  const earlier = new Map(rows.map((row) => [row.alertId, row]));
  const reopened = db
    .select({ alertId: triageEntries.alertId, times: count() })
    .from(triageEntries)
    .where(eq(triageEntries.action, "reopen"))
    .groupBy(triageEntries.alertId)
    .all();
  const reopenings = new Map(reopened.map(({ alertId, times }) => [alertId, times]));

  return findAlerts(db, { states: [...OPEN_STATES, "incident"], minSeverity: webhook.min_severity }, nowMs).flatMap((alert) => {
    const before = earlier.get(alert.id);
    const told = announcementOf(alert, webhook, reopenings.get(alert.id) ?? 0, before);
    const change = changeBetween(before, told);
    return change ? [{ alert, change, told }] : [];
  });
}

function announcementOf(alert: Alert, webhook: Webhook, reopenings: number, before?: Announcement): Announcement {
  const kinds = kindsOf(activeSignals(alert).filter((signal) => isAtLeast(signal.severity, INBOX_SEVERITY)));
  return {
    webhook: webhook.name,
    alertId: alert.id,
    severity: headlineOf(alert).severity,
    kinds: [...new Set([...(before?.kinds ?? []), ...kinds])],
    reopenings,
  };
}

function changeBetween(before: Announcement | undefined, now: Announcement): AlertNews["change"] | null {
  if (now.reopenings > (before?.reopenings ?? 0)) return "reopened";
  if (!before) return "new";
  return !isAtLeast(before.severity, now.severity) || now.kinds.length > before.kinds.length ? "escalated" : null;
}
