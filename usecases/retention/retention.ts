import { inArray } from "drizzle-orm";
import { alerts } from "../../db/schema/alerts";
import type { Workspace } from "../../db/workspace";
import type { AlertState } from "../../lib/alert/alert";
import { dayOf } from "../../lib/time/periods";
import { OPEN_STATES } from "../../lib/triage/alert-record";

const STATES_THAT_KEEP_EVIDENCE: AlertState[] = [...OPEN_STATES, "incident"];

export interface RetentionPlan {
  beforeDay: number;
  /** The domains of open and confirmed alerts, relays included. */
  keepDomains: string[];
}

/** Keeps today and the `days` whole UTC days before it. */
export function planRetention({ db }: Workspace, nowMs: number, days: number): RetentionPlan {
  const kept = db.select({ domains: alerts.domains }).from(alerts).where(inArray(alerts.state, STATES_THAT_KEEP_EVIDENCE)).all();
  return { beforeDay: dayOf(nowMs) - days, keepDomains: [...new Set(kept.flatMap((alert) => alert.domains))] };
}

/** Does nothing unless a retention period is set. Run the detectors first, so that evidence has its alert. */
export async function applyRetention(
  workspace: Workspace,
  nowMs: number,
  days = workspace.settings.retention.days,
): Promise<{ deleted: number }> {
  if (days === undefined) return { deleted: 0 };
  const { beforeDay, keepDomains } = planRetention(workspace, nowMs, days);
  return workspace.store.prune(beforeDay, keepDomains);
}
