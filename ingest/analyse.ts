// Works out everything that follows from stored events. Each step compares what is stored with what it last saw, and not with what
// just happened. So the order in which logs arrive cannot change the result, and a killed process needs no recovery.
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Workspace } from "../db/workspace";
import { countEvidence, lacksTotals } from "../usecases/alerts/count-evidence";
import { followUpAlerts } from "../usecases/alerts/follow-up";
import { traceChannels } from "../usecases/channels/trace-channels";
import { foldBackground } from "./background";
import { hasOldSignals, type PlannedDay, planDays, withOwnRevisions } from "./detection/plan-days";
import { runDetectors } from "./detection/run-detectors";
import { reconcileDay } from "./reconcile";

/** Hold the writer lock. */
export async function analyse(workspace: Workspace, stop?: AbortSignal): Promise<void> {
  await detectBacklog(workspace, stop);
  if (!stop?.aborted) followUpAlerts(workspace, Date.now());
}

/** Analysis up to the alerts' totals. It costs little when nothing changed, and says whether anything had. */
export async function detectBacklog(workspace: Workspace, stop?: AbortSignal): Promise<boolean> {
  const days = await reconcileDays(workspace, stop);
  if (!stop?.aborted) await traceChannels(workspace, stop);
  const hasDetected = !stop?.aborted && (await runDetectors(workspace, days, stop));
  const hasCounted = !stop?.aborted && (await countEvidence(workspace, stop));
  return hasDetected || hasCounted;
}

/** Whether events are stored that the alerts do not reflect yet. */
export async function isBehind(workspace: Workspace): Promise<boolean> {
  if (lacksTotals(workspace)) return true;
  return !hasOldSignals(workspace) && (await planDays(workspace)).some(({ frozen, isOutdated }) => isOutdated && !frozen);
}

/**
 * Analysis for a command that only reports. Signals from before an upgrade stand until a writing command runs, because that one
 * brings the configuration. Hold the writer lock.
 */
export function catchUp(workspace: Workspace): Promise<void> {
  return hasOldSignals(workspace) ? completeEvidence(workspace) : analyse(workspace);
}

/** Gives totals to the alerts that lack them, after an upgrade or a killed analysis, and changes no signal. Hold the writer lock. */
export async function completeEvidence(workspace: Workspace): Promise<void> {
  await workspace.store.refreshRollups();
  await traceChannels(workspace);
  await countEvidence(workspace);
}

/**
 * Applies what other logs, manifests and nearby requests say to the days that changed, and leaves the rollups fresh. A day's evidence
 * reaches into the next one's early hours, so that one is looked at too.
 */
async function reconcileDays(workspace: Workspace, stop?: AbortSignal): Promise<PlannedDay[]> {
  const days = await planDays(workspace);
  await workspace.store.refreshRollups();
  const outdated = new Set(days.filter(({ isOutdated }) => isOutdated).flatMap(({ day }) => [day, day + 1]));
  let hasChanged = false;
  for (const { day, frozen, hasEvents } of days) {
    if (stop?.aborted) break;
    if (frozen || !hasEvents || !outdated.has(day)) continue;
    hasChanged = (await reconcileDay(workspace, day)) || hasChanged;
    await nextTurn();
  }
  hasChanged = (await foldBackground(workspace, days, stop)) || hasChanged;
  if (!hasChanged) return days;
  const revised = withOwnRevisions(days, await planDays(workspace));
  await workspace.store.refreshRollups();
  return revised;
}
