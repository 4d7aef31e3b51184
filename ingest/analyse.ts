import { setImmediate as nextTurn } from "node:timers/promises";
import { type DetectedDay, readDetectedDays, saveDetectedDays } from "../db/alerts/detected-days";
import { replaceSignals, signalsSince } from "../db/alerts/signals";
import { policyHistory } from "../db/policy/detection-input";
import type { Workspace } from "../db/workspace";
import { type DatedSignal, LONGEST_EPISODE_DAYS } from "../lib/detectors/episodes";
import { DETECTORS_VERSION } from "../lib/detectors/registry";
import { hash53 } from "../lib/event/hash";
import { dayOf, periodOfDays } from "../lib/time/periods";
import { followUpAlerts } from "../usecases/alerts/follow-up";
import { createDayJudge, type Judge } from "./detection/judge";
import { reconcileDay } from "./reconcile";

type PlannedDay = DetectedDay & { frozen: boolean; events: number; hasEvents: boolean };

/**
 * Works out everything that follows from new events: runs, names, rollups, signals and alerts. It compares what is stored with what
 * it last saw, so it can be killed at any point. Hold the writer lock.
 */
export async function analyse(workspace: Workspace, stop?: AbortSignal): Promise<void> {
  await detectBacklog(workspace, stop);
  if (!stop?.aborted) await followUpAlerts(workspace, Date.now());
}

/** Analysis up to the signals. It costs little when nothing changed, and says whether anything had. */
export async function detectBacklog(workspace: Workspace, stop?: AbortSignal): Promise<boolean> {
  const backlog = await findBacklog(workspace, { stop });
  if (backlog) await detect(workspace, backlog, createDayJudge(workspace.store, workspace.settings, stop));
  return backlog !== null;
}

/** All days, and the first whose signals are out of date. */
export interface Backlog {
  days: PlannedDay[];
  firstDay: number;
}

/** Brings events and rollups up to date, and says what is left to judge. With `beforeDay`, later days must have no signals yet. */
export async function findBacklog(
  workspace: Workspace,
  { beforeDay = Number.MAX_SAFE_INTEGER, stop }: { beforeDay?: number; stop?: AbortSignal },
): Promise<Backlog | null> {
  const { db, store } = workspace;
  const detected = readDetectedDays(db);
  const before = (await planDays(workspace)).filter(({ day }) => day < beforeDay);
  await store.refreshRollups();
  const hasRevised = await reconcileDays(workspace, before, detected, stop);
  if (stop?.aborted) return null;
  const days = hasRevised ? withOwnRevisions(before, await planDays(workspace)) : before;
  await store.refreshRollups();

  const planned = new Set(days.map(({ day }) => day));
  const outdated = [
    ...days.filter((day) => !day.frozen && differs(day, detected)).map(({ day }) => day),
    ...[...detected.keys()].filter((day) => !planned.has(day)),
  ];
  return outdated.length > 0 ? { days, firstDay: Math.min(...outdated) } : null;
}

/** Reconciling revises days but adds no events. A day that grew meanwhile keeps its old revision, and so stays outdated. */
function withOwnRevisions(before: PlannedDay[], after: PlannedDay[]): PlannedDay[] {
  const byDay = new Map(after.map((day) => [day.day, day]));
  return before.map((day) => (byDay.get(day.day)?.events === day.events ? (byDay.get(day.day) ?? day) : day));
}

function differs({ day, revision, settings }: DetectedDay, seen: ReadonlyMap<number, DetectedDay>): boolean {
  return seen.get(day)?.revision !== revision || seen.get(day)?.settings !== settings;
}

/** The days to judge, each with what it would be judged on. */
async function planDays({ db, store, settings }: Workspace): Promise<PlannedDay[]> {
  const policies = policyHistory(db);
  const common = hash53(
    JSON.stringify([DETECTORS_VERSION, settings.detection, settings.services, settings.network, settings.policy]),
  );
  const digests = policies.map((entry) => ({ fromMs: entry.fromMs, digest: hash53(JSON.stringify(entry)) }));
  const settingsOn = (day: number) =>
    String(
      hash53([common, ...digests.filter(({ fromMs }) => fromMs < periodOfDays(day).toMs).map(({ digest }) => digest)].join()),
    );

  const stored = await store.days();
  const planned: PlannedDay[] = [];
  for (const [index, { day, revision, events, frozen }] of stored.entries()) {
    planned.push({ day, revision, events, frozen, hasEvents: true, settings: settingsOn(day) });
    if (stored[index + 1]?.day === day + 1) continue;
    // A day without any log is judged too if runs started on it, since that is a blind spot.
    const runs = (await store.runs({ active: periodOfDays(day + 1) })).filter(
      ({ startedMs }) => startedMs !== null && dayOf(startedMs) === day + 1,
    );
    if (runs.length > 0)
      planned.push({ day: day + 1, revision: -runs.length, events: 0, frozen, hasEvents: false, settings: settingsOn(day + 1) });
  }
  return planned;
}

/** A day's evidence reaches into the next one's early hours, so that one is looked at too. */
async function reconcileDays(
  workspace: Workspace,
  days: PlannedDay[],
  seen: ReadonlyMap<number, DetectedDay>,
  stop?: AbortSignal,
) {
  const outdated = new Set(days.filter((day) => differs(day, seen)).flatMap(({ day }) => [day, day + 1]));
  let hasChanged = false;
  for (const { day, frozen, hasEvents } of days) {
    if (stop?.aborted) break;
    if (frozen || !hasEvents || !outdated.has(day)) continue;
    hasChanged = (await reconcileDay(workspace, day)) || hasChanged;
    await nextTurn();
  }
  return hasChanged;
}

/** Replaces the signals of a backlog. With `goesOn`, the judge has just dealt with the days before it. */
export async function detect(
  { db }: Workspace,
  { days: planned, firstDay }: Backlog,
  judge: Judge,
  goesOn = false,
): Promise<void> {
  const later = planned.filter(({ day }) => day >= firstDay);
  const frozen = new Set(planned.filter((day) => day.frozen).map(({ day }) => day));
  const stands = ({ day }: DatedSignal) => day < firstDay || frozen.has(day);
  const stored = signalsSince(db, goesOn ? firstDay : firstDay - LONGEST_EPISODE_DAYS);
  const days = later.map(({ day }) => day).filter((day) => !frozen.has(day));
  const found = await judge({
    allDays: planned.filter(({ hasEvents }) => hasEvents).map(({ day }) => day),
    days,
    start: goesOn ? null : { policies: policyHistory(db), standing: stored.filter(stands) },
  });
  if (!found) return;

  const replaced = new Set([...days, ...stored.filter((signal) => !stands(signal)).map(({ day }) => day)]);
  db.$client
    .transaction(() => {
      replaceSignals(db, [...replaced], found);
      saveDetectedDays(db, firstDay, later);
    })
    .immediate();
}
