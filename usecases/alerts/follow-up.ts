import { randomUUID } from "node:crypto";
import { findAlerts } from "../../db/alerts/find-alerts";
import { appendEntry, latestStateEntries } from "../../db/alerts/history";
import { triageEntries } from "../../db/schema/triage";
import { inTransaction } from "../../db/transaction";
import type { Workspace } from "../../db/workspace";
import { DISMISSED_STATES } from "../../lib/triage/alert-record";
import { SYSTEM_AUTHOR } from "../../lib/triage/entry";
import { escalations } from "../../lib/triage/escalation";
import { announceAlerts } from "../notify/announce";
import { trafficOf } from "./alert-traffic";

/**
 * Reopens dismissed alerts that escalated, and queues notifications. It compares what is stored with what was decided and
 * announced, and needs no word of what detection changed, so it can be repeated and can be killed at any point.
 */
export async function followUpAlerts(workspace: Workspace, nowMs: number): Promise<void> {
  await reopenEscalated(workspace, nowMs);
  announceAlerts(workspace, nowMs);
}

async function reopenEscalated({ db, store }: Workspace, nowMs: number): Promise<void> {
  const triaged = db.selectDistinct({ id: triageEntries.alertId }).from(triageEntries).all();
  const ids = triaged.map(({ id }) => id);
  const dismissals = latestStateEntries(db, ids);
  const dismissed = findAlerts(db, { ids, states: DISMISSED_STATES }, nowMs);
  const traffic = await trafficOf(store, dismissed);

  for (const alert of dismissed) {
    const dismissal = dismissals.get(alert.id);
    const reasons = dismissal?.evidence ? escalations(dismissal.evidence, alert, traffic.get(alert.id) ?? null) : [];
    if (reasons.length === 0) continue;
    inTransaction(db, () => {
      // A reviewer may have decided again while the store answered.
      if (latestStateEntries(db, [alert.id]).get(alert.id)?.id !== dismissal?.id) return;
      appendEntry(db, {
        alertId: alert.id,
        batch: randomUUID(),
        atMs: nowMs,
        author: SYSTEM_AUTHOR,
        action: "reopen",
        fromState: alert.state,
        toState: "new",
        note: reasons.join(" "),
      });
    });
  }
}
