import { randomUUID } from "node:crypto";
import { findAlerts } from "../../db/alerts/find-alerts";
import { appendEntry, latestStateEntries } from "../../db/alerts/history";
import { inTransaction } from "../../db/transaction";
import type { Workspace } from "../../db/workspace";
import { DISMISSED_STATES } from "../../lib/triage/alert-record";
import { SYSTEM_AUTHOR } from "../../lib/triage/entry";
import { escalations } from "../../lib/triage/escalation";
import { announceAlerts } from "../notify/announce";

/**
 * Reopens dismissed alerts that escalated, and queues notifications. It compares what is stored with what was decided and
 * announced, and needs no word of what detection changed, so it can be repeated and can be killed at any point.
 */
export function followUpAlerts(workspace: Workspace, nowMs: number): void {
  reopenEscalated(workspace, nowMs);
  announceAlerts(workspace, nowMs);
}

function reopenEscalated({ db }: Workspace, nowMs: number): void {
  const dismissed = findAlerts(db, { states: DISMISSED_STATES }, nowMs);
  const decisions = latestStateEntries(
    db,
    dismissed.map(({ id }) => id),
  );

  for (const alert of dismissed) {
    const decision = decisions.get(alert.id);
    const reasons = decision?.dismissal ? escalations(decision.dismissal, alert) : [];
    if (reasons.length === 0) continue;
    inTransaction(db, () => {
      // A reviewer may have decided again meanwhile.
      if (latestStateEntries(db, [alert.id]).get(alert.id)?.id !== decision?.id) return;
      const entry = { alertId: alert.id, batch: randomUUID(), atMs: nowMs, author: SYSTEM_AUTHOR, note: reasons.join(" ") };
      appendEntry(db, { ...entry, action: "reopen", fromState: alert.state, toState: "new" });
    });
  }
}
