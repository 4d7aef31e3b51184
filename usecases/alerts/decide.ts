import { randomUUID } from "node:crypto";
import { findAlert, findAlerts } from "../../db/alerts/find-alerts";
import {
  appendEntry,
  decisionsOfBatch,
  latestStateEntries,
  type Signature,
  type StoredEntry,
  stateEntryBefore,
} from "../../db/alerts/history";
import { liftBatch } from "../../db/alerts/suppressions";
import { inTransaction } from "../../db/transaction";
import type { Workspace } from "../../db/workspace";
import type { AlertState } from "../../lib/alert/alert";
import { InputError } from "../../lib/errors";
import { shorten } from "../../lib/text/printable";
import { type Alert, DISMISSED_STATES } from "../../lib/triage/alert-record";
import { dismissalOf } from "../../lib/triage/escalation";
import type { TriageResult } from "../../lib/triage/requests";

export { liftSuppression, renewSuppression, suppress } from "../../db/alerts/suppressions";

/** An alert as it was on the reviewer's screen. */
export interface SeenAlert {
  id: string;
  state: AlertState;
  signalCount: number;
}

export function requireAlert({ db }: Pick<Workspace, "db">, id: string, nowMs = Date.now()): Alert {
  const alert = findAlert(db, id, nowMs);
  if (alert) return alert;
  throw new InputError(`There is no alert ${shorten(id, 40)}. \`egresscope export alerts\` lists them with their ids.`);
}

/**
 * Sets a state, or with `state: null` only adds the note. A reviewer never overrules a decision, or dismisses a signal,
 * that they have not seen: their choice and note go into the history as a conflict, and they can choose again.
 */
export function decide(
  { db }: Workspace,
  request: { alerts: readonly SeenAlert[]; state: AlertState | null; note: string | null },
  { author, nowMs }: Signature,
): TriageResult {
  const { state, note } = request;
  const seen = new Map(request.alerts.map((alert) => [alert.id, alert]));
  const dismisses = state !== null && DISMISSED_STATES.includes(state);

  return inTransaction(db, () => {
    const result = { batch: randomUUID(), changed: 0, conflicts: 0 };
    for (const alert of findAlerts(db, { ids: [...seen.keys()] }, nowMs)) {
      const entry = { alertId: alert.id, batch: result.batch, atMs: nowMs, author, note };
      const before = seen.get(alert.id);
      if (state === null || state === alert.state) {
        if (note !== null) appendEntry(db, { ...entry, action: "note" });
      } else if (before?.state !== alert.state || (dismisses && alert.signals.length > before.signalCount)) {
        appendEntry(db, { ...entry, action: "conflict", fromState: alert.state, toState: state });
        result.conflicts++;
      } else {
        const dismissal = dismisses ? dismissalOf(alert) : null;
        appendEntry(db, { ...entry, action: "decide", fromState: alert.state, toState: state, dismissal });
        result.changed++;
      }
    }
    return result;
  });
}

/** Takes back one action's decisions and suppressions with new entries. An alert that has moved on since stays as it is. */
export function undo(db: Workspace["db"], batch: string, by: Signature): TriageResult {
  return inTransaction(db, () => {
    const result = { batch: randomUUID(), changed: liftBatch(db, batch, by), conflicts: 0 };
    for (const decision of decisionsOfBatch(db, batch)) {
      const { alertId, fromState, toState } = decision;
      if (!stillStands(latestStateEntries(db, [alertId]).get(alertId), decision)) {
        result.conflicts++;
        continue;
      }
      // Going back to a dismissal restores what was known then, so that an escalation in between is still noticed.
      const dismissal = stateEntryBefore(db, decision)?.dismissal ?? null;
      const entry = { alertId, batch: result.batch, atMs: by.nowMs, author: by.author, dismissal };
      appendEntry(db, { ...entry, action: "undo", fromState: toState, toState: fromState });
      result.changed++;
    }
    return result;
  });
}

/** It is the latest decision, or later ones were undone back to it. */
function stillStands(latest: StoredEntry | undefined, decision: StoredEntry): boolean {
  return latest?.id === decision.id || (latest?.action === "undo" && latest.toState === decision.toState);
}
