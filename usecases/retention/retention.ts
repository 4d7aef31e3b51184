import { findAlerts } from "../../db/alerts/find-alerts";
import type { Workspace } from "../../db/workspace";
import { distinct, sumOf } from "../../lib/collections";
import { DAY_MS, dayOf } from "../../lib/time/periods";
import { ownDomains } from "../../lib/triage/alert-record";
import { LISTS } from "../../lib/triage/inbox";
import { evidenceOfAlert } from "../alerts/evidence-report";

export interface RetentionPlan {
  beforeDay: number;
  /** Those of the alerts that are in the inbox or confirmed. */
  keepDestinations: string[];
}

/** Keeps today and the `days` whole UTC days before it. */
export function planRetention(workspace: Workspace, nowMs: number, days: number): RetentionPlan {
  const kept = [LISTS.open, LISTS.incidents].flatMap(({ query }) => findAlerts(workspace.db, query, nowMs));
  const destinations = kept.flatMap((alert) => [...ownDomains(alert), ...evidenceOfAlert(workspace, alert).destinations]);
  return { beforeDay: dayOf(nowMs) - days, keepDestinations: distinct(destinations) };
}

/** How many events a plan would delete. It leaves out the days that were pruned before, whose totals count events that are gone. */
export async function countExpired({ store }: Workspace, { beforeDay, keepDestinations }: RetentionPlan): Promise<number> {
  const whole = new Set((await store.days()).filter(({ frozen }) => !frozen).map(({ day }) => day * DAY_MS));
  const countOf = async (domains?: string[]) => {
    const rows = await store.aggregate({
      filter: { scope: "all", toMs: beforeDay * DAY_MS, domains },
      by: ["dayMs"],
      measures: ["events"],
    });
    return sumOf(rows, ({ dayMs, events }) => (whole.has(dayMs) ? events : 0));
  };
  return (await countOf()) - (await countOf(keepDestinations));
}

/** Does nothing unless a retention period is set. Run the detectors first, so that evidence has its alert. */
export async function applyRetention(
  workspace: Workspace,
  nowMs: number,
  days = workspace.settings.retention.days,
): Promise<{ deleted: number }> {
  if (days === undefined) return { deleted: 0 };
  const { beforeDay, keepDestinations } = planRetention(workspace, nowMs, days);
  return workspace.store.prune(beforeDay, keepDestinations);
}
