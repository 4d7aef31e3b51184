import { randomUUID } from "node:crypto";
import { and, desc, eq, inArray, lt } from "drizzle-orm";
import { findAlerts } from "../../db/alerts/find-alerts";
import { appendEntry, latestStateEntries, type Signature, type StoredEntry } from "../../db/alerts/history";
import { liftBatch } from "../../db/alerts/suppressions";
import type { Database } from "../../db/database";
import { triageEntries } from "../../db/schema/triage";
import { inTransaction } from "../../db/transaction";
import type { Workspace } from "../../db/workspace";
import type { AlertState } from "../../lib/alert/alert";
import { type EventReader, StoreUnavailableError } from "../../lib/store/event-store";
import { type Alert, DISMISSED_STATES } from "../../lib/triage/alert-record";
import { STATE_ACTIONS } from "../../lib/triage/entry";
import { type AlertTraffic, evidenceOf } from "../../lib/triage/escalation";
import type { TriageResult } from "../../lib/triage/requests";
import { trafficOf } from "./alert-traffic";

/** An alert as it was on the reviewer's screen. */
export interface SeenAlert {
  id: string;
  state: AlertState;
  signalCount: number;
}

/**
 * Sets a state, or with `state: null` only adds the note. A reviewer never overrules a decision, or dismisses a signal,
 * that they have not seen: their choice and note go into the history as a conflict, and they can choose again.
 */
export async function decide(
  { db, store }: Workspace,
  request: { alerts: readonly SeenAlert[]; state: AlertState | null; note: string | null },
  { author, nowMs }: Signature,
): Promise<TriageResult> {
  const { state, note } = request;
  const seen = new Map(request.alerts.map((alert) => [alert.id, alert]));
  const current = () => findAlerts(db, { ids: [...seen.keys()] }, nowMs);
  const dismisses = state !== null && DISMISSED_STATES.includes(state);
  const traffic = await trafficIfAvailable(store, dismisses ? current() : []);

  return inTransaction(db, () => {
    const outcome = { batch: randomUUID(), changed: 0, conflicts: 0 };
    for (const alert of current()) {
      const entry = { alertId: alert.id, batch: outcome.batch, atMs: nowMs, author, note };
      const before = seen.get(alert.id);
      if (state === null || state === alert.state) {
        if (note !== null) appendEntry(db, { ...entry, action: "note" });
      } else if (before?.state !== alert.state || (dismisses && alert.signals.length > before.signalCount)) {
        appendEntry(db, { ...entry, action: "conflict", fromState: alert.state, toState: state });
        outcome.conflicts++;
      } else {
        const evidence = dismisses ? evidenceOf(alert, traffic.get(alert.id) ?? null) : null;
        appendEntry(db, { ...entry, action: "decide", fromState: alert.state, toState: state, evidence });
        outcome.changed++;
      }
    }
    return outcome;
  });
}

/** Takes back one action's decisions and suppressions with new entries. An alert that has moved on since stays as it is. */
export function undo(db: Database, batch: string, by: Signature): TriageResult {
  return inTransaction(db, () => {
    const outcome = { batch: randomUUID(), changed: liftBatch(db, batch, by), conflicts: 0 };
    const decisions = db
      .select()
      .from(triageEntries)
      .where(and(eq(triageEntries.batch, batch), eq(triageEntries.action, "decide")))
      .all();
    for (const decision of decisions) {
      const { alertId, fromState, toState } = decision;
      if (!stillStands(latestStateEntries(db, [alertId]).get(alertId), decision)) {
        outcome.conflicts++;
        continue;
      }
      const entry = { alertId, batch: outcome.batch, atMs: by.nowMs, author: by.author };
      appendEntry(db, {
        ...entry,
        action: "undo",
        fromState: toState,
        toState: fromState,
        evidence: evidenceBefore(db, decision),
      });
      outcome.changed++;
    }
    return outcome;
  });
}

/** It is the latest decision, or later ones were undone back to it. */
function stillStands(latest: StoredEntry | undefined, decision: StoredEntry): boolean {
  return latest?.id === decision.id || (latest?.action === "undo" && latest.toState === decision.toState);
}

/** Going back to a dismissal restores what was known then, so that an escalation in between is still noticed. */
function evidenceBefore(db: Database, { alertId, id }: StoredEntry): StoredEntry["evidence"] {
  const isEarlier = and(
    eq(triageEntries.alertId, alertId),
    lt(triageEntries.id, id),
    inArray(triageEntries.action, STATE_ACTIONS),
  );
  return db.select().from(triageEntries).where(isEarlier).orderBy(desc(triageEntries.id)).limit(1).get()?.evidence ?? null;
}

/** Triage goes on while the event store is down. Such a dismissal reopens on signals alone. */
async function trafficIfAvailable(store: EventReader, alerts: Alert[]): Promise<Map<string, AlertTraffic>> {
  try {
    return await trafficOf(store, alerts);
  } catch (error) {
    if (error instanceof StoreUnavailableError) return new Map();
    throw error;
  }
}
