// What pages and packs say of an alert's evidence, from the stored counts. None of it reads an event.
import { contaminatedInEvidence, evidenceRuns } from "../../db/alerts/evidence-days";
import { findAlert } from "../../db/alerts/find-alerts";
import type { Workspace } from "../../db/workspace";
import { evidenceOf } from "../../lib/alert/evidence";
import type { ContaminatedRun } from "../../lib/channel/channel";
import type { Alert } from "../../lib/triage/alert-record";
import { withTasks } from "../channels/queries";
import { type ResolvedEvidence, resolveEvidence } from "./evidence";

export { evidenceRuns };

export function evidenceOfAlert({ db }: Workspace, alert: Alert): ResolvedEvidence {
  return resolveEvidence(db, evidenceOf(alert));
}

/** Null if there is no such alert. */
export function evidenceById(workspace: Workspace, id: string): ResolvedEvidence | null {
  const alert = findAlert(workspace.db, id, Date.now());
  return alert ? evidenceOfAlert(workspace, alert) : null;
}

/** In the order that they first read what another wrote. */
export function contaminatedRunsOf(
  { db, store }: Workspace,
  alertId: string,
  limit?: number,
  offset?: number,
): Promise<ContaminatedRun[]> {
  return withTasks(store, contaminatedInEvidence(db, alertId, limit, offset));
}
