import { countAlerts, findAlerts } from "../../db/alerts/find-alerts";
import type { Workspace } from "../../db/workspace";
import type { Alert } from "../../lib/triage/alert-record";
import { INBOX } from "../../lib/triage/inbox";

export interface AlertChanges {
  added: Alert[];
  changed: { before: Alert; after: Alert }[];
  /** As they were before. */
  retired: Alert[];
}

/** Does some work, and says which alerts it added, changed and retired. The most severe come first. */
export async function alertChangesBy({ db }: Workspace, work: () => Promise<void>): Promise<AlertChanges> {
  const raised = () =>
    new Map(findAlerts(db, {}, Date.now()).flatMap((alert) => (alert.retired === null ? [[alert.id, alert]] : [])));
  const earlier = raised();
  await work();
  const later = raised();
  return {
    added: [...later.values()].filter(({ id }) => !earlier.has(id)),
    changed: [...later.values()].flatMap((after) => {
      const before = earlier.get(after.id);
      return before && findingsOf(before) !== findingsOf(after) ? [{ before, after }] : [];
    }),
    retired: [...earlier.values()].filter(({ id }) => !later.has(id)),
  };
}

export function countOpenAlerts({ db }: Workspace): number {
  return countAlerts(db, INBOX, Date.now());
}

function findingsOf({ state, severity, summary, signals }: Alert): string {
  return JSON.stringify([state, severity, summary, signals.map((signal) => [signal.kind, signal.severity, signal.summary])]);
}
