import { findAlerts } from "../../db/alerts/find-alerts";
import type { Workspace } from "../../db/workspace";
import type { EventFilter } from "../../lib/filter/filter";
import type { EventReader } from "../../lib/store/event-store";
import { DAY_MS, dayOf } from "../../lib/time/periods";
import type { AlertQuery } from "../../lib/triage/alert-query";
import { type Alert, evidenceStartMs, isOnlyAboutSharing, ownDomains } from "../../lib/triage/alert-record";

/**
 * The alerts that an event filter selects. A period selects by when a signal fired. A run, an eval, an access or a decision
 * selects the alerts whose evidence holds such events.
 */
export async function alertsMatching(
  workspace: Workspace,
  query: AlertQuery,
  filter: EventFilter,
  nowMs: number,
): Promise<Alert[]> {
  const { fromMs, toMs, domains, actors, evals, access, decisions } = filter;
  const found = findAlerts(workspace.db, { ...query, fromMs, toMs, domains }, nowMs);
  if (found.length === 0 || !(actors || evals || access || decisions)) return found;

  const traffic = { actors, evals, access, decisions, domains: [...new Set(found.flatMap((alert) => alert.domains))] };
  const rows = await workspace.store.aggregate({ filter: traffic, by: ["destination"], measures: ["lastMs"] });
  const lastVisitMs = new Map(rows.map((row) => [row.destination, row.lastMs ?? 0]));
  const matching: Alert[] = [];
  for (const alert of found) {
    const sinceMs = dayOf(evidenceStartMs(alert)) * DAY_MS;
    const own = ownDomains(alert);
    const visited = own.some((domain) => (lastVisitMs.get(domain) ?? -1) >= sinceMs);
    if (visited && (await touchesEvidence(workspace.store, alert, { ...traffic, domains: own, fromMs: sinceMs }))) {
      matching.push(alert);
    }
  }
  return matching;
}

/** Every run visits a busy host. Where an alert is only about what runs share there, just that counts. */
async function touchesEvidence(store: EventReader, alert: Alert, filter: EventFilter): Promise<boolean> {
  if (!isOnlyAboutSharing(alert)) return true;
  const channels = alert.signals.filter(({ kind }) => kind === "shared_channel");
  const parts: EventFilter[] = [
    { shared: true },
    { resources: channels.flatMap(({ resources }) => resources) },
    // The write that starts a dead drop is on neither.
    ...channels.map(({ sinceMs }) => ({ fromMs: sinceMs, toMs: sinceMs + 1 })),
  ];
  for (const part of parts) {
    if ((await store.scan({ filter: { ...filter, ...part }, limit: 1 })).length > 0) return true;
  }
  return false;
}
