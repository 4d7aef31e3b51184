import { findAlerts } from "../../db/alerts/find-alerts";
import { countReopenings } from "../../db/alerts/history";
import { type Announcement, announcementsTo, saveAnnouncement } from "../../db/notify/announcements";
import { enqueue } from "../../db/notify/outbox";
import { inTransaction } from "../../db/transaction";
import type { Workspace } from "../../db/workspace";
import { type AlertNews, alertMessages } from "../../lib/notify/alert-messages";
import { type Webhook, webhooksFor } from "../../lib/notify/settings";
import {
  type Alert,
  activeSignals,
  INBOX_SEVERITY,
  isAtLeast,
  kindsOf,
  OPEN_STATES,
  shownSeverity,
} from "../../lib/triage/alert-record";
import { channelsSeenIn, newsSince } from "../../lib/triage/seen-channels";

/** Queues what each receiver has not been told yet. The messages and the record of them commit together. */
export function announceAlerts(workspace: Workspace, nowMs: number): void {
  const { db, settings } = workspace;
  for (const webhook of webhooksFor(settings.notifications, "alerts")) {
    if (untold(workspace, webhook, nowMs).length === 0) continue;
    inTransaction(db, () => {
      // Asked again under the write lock, in case another process just did the same.
      const news = untold(workspace, webhook, nowMs);
      for (const message of alertMessages(news, nowMs)) enqueue(workspace, webhook, message.path, message, nowMs);
      for (const { told } of news) saveAnnouncement(db, told);
    });
  }
}

function untold({ db }: Workspace, webhook: Webhook, nowMs: number): (AlertNews & { told: Announcement })[] {
  const earlier = announcementsTo(db, webhook.name);
  const reopenings = countReopenings(db);

  return findAlerts(db, { states: [...OPEN_STATES, "incident"], minSeverity: webhook.min_severity }, nowMs).flatMap((alert) => {
    const before = earlier.get(alert.id);
    const told = announcementOf(alert, webhook, reopenings.get(alert.id) ?? 0, before);
    const change = changeBetween(before, told, alert);
    return change ? [{ alert, change, told }] : [];
  });
}

function announcementOf(alert: Alert, webhook: Webhook, reopenings: number, before?: Announcement): Announcement {
  const kinds = kindsOf(activeSignals(alert).filter((signal) => isAtLeast(signal.severity, INBOX_SEVERITY)));
  return {
    webhook: webhook.name,
    alertId: alert.id,
    severity: shownSeverity(alert),
    kinds: [...new Set([...(before?.kinds ?? []), ...kinds])],
    channels: { ...before?.channels, ...channelsSeenIn(activeSignals(alert)) },
    reopenings,
  };
}

function changeBetween(before: Announcement | undefined, now: Announcement, alert: Alert): AlertNews["change"] | null {
  if (now.reopenings > (before?.reopenings ?? 0)) return "reopened";
  if (!before) return "new";
  const hasGrown = !isAtLeast(before.severity, now.severity) || now.kinds.length > before.kinds.length;
  return hasGrown || activeSignals(alert).some(newsSince(before.channels)) ? "escalated" : null;
}
