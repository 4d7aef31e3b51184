import { eq } from "drizzle-orm";
import { findAlert, findAlerts } from "../../../db/alerts/find-alerts";
import { triageHistory } from "../../../db/alerts/history";
import { alerts, signals } from "../../../db/schema/alerts";
import type { Workspace } from "../../../db/workspace";
import { type AlertState, alertIdOf, type Signal, type Subject } from "../../../lib/alert/alert";
import { eventsSince } from "../../../lib/alert/evidence";
import { channelOf } from "../../../lib/channel/channel-name";
import { anEvent } from "../../../lib/event/testing/events";
import { DAY_MS } from "../../../lib/time/periods";
import { highestSeverity } from "../../../lib/triage/alert-record";
import { traceChannels } from "../../channels/trace-channels";
import { countEvidence } from "../count-evidence";
import { decide } from "../decide";
import { followUpAlerts } from "../follow-up";

/** Noon on a Monday. */
export const NOW_MS = Date.UTC(2026, 4, 4, 12);
export const ANA = { author: "Ana", nowMs: NOW_MS };
export const BO = { author: "Bo", nowMs: NOW_MS };

/** Adds a signal and brings its alert up to date, as detection does. Gives the alert's id. */
export function raise({ db }: Workspace, about: string | Subject, fields: Partial<Signal> = {}): string {
  const subject: Subject = typeof about === "string" ? { type: "domain", name: about } : about;
  const id = alertIdOf(subject);
  const defaults = {
    kind: "dormant_hot",
    severity: "medium",
    summary: "12 tasks in 3 h",
    atMs: NOW_MS,
    sinceMs: NOW_MS,
  } as const;
  const evidence = subject.type === "domain" ? [eventsSince(fields.sinceMs ?? NOW_MS, { destinations: [subject.name] })] : [];
  db.insert(signals)
    .values({ ...defaults, numbers: {}, domains: [], evals: [], resources: [], evidence, ...fields, alertId: id })
    .run();
  const all = db.select().from(signals).where(eq(signals.alertId, id)).all();
  const row = {
    id,
    subjectType: subject.type,
    subject: subject.name,
    severity: highestSeverity(all),
    finding: all.at(-1).summary,
    isStale: true,
    domains: [...new Set([...(subject.type === "domain" ? [subject.name] : []), ...all.flatMap((signal) => signal.domains)])],
    signalCount: all.length,
    sinceMs: Math.min(...all.map((signal) => signal.sinceMs)),
    firstSignalMs: Math.min(...all.map((signal) => signal.atMs)),
    lastSignalMs: Math.max(...all.map((signal) => signal.atMs)),
  };
  db.insert(alerts).values(row).onConflictDoUpdate({ target: alerts.id, set: row }).run();
  return id;
}

/** The fields of a signal about the channel that a resource belongs to. */
export function onChannel(resource: string, severity = "high"): Partial<Signal> {
  const destination = resource.split("/")[0];
  return {
    kind: "shared_channel",
    severity,
    resources: [resource],
    evidence: [{ type: "channel", destination, channel: channelOf(resource) }],
  };
}

/** Does what analysis does around the detectors, so that the signals of `raise` stand. */
export async function countAndFollowUp(workspace: Workspace, nowMs = NOW_MS): Promise<void> {
  await traceChannels(workspace);
  await countEvidence(workspace);
  followUpAlerts(workspace, nowMs);
}

/** The alerts as a reviewer's screen would hold them now. */
export function seen({ db }: Workspace, ...ids: string[]) {
  return findAlerts(db, { ids }, NOW_MS).map(({ id, state, signals }) => ({ id, state, signalCount: signals.length }));
}

export function mark(workspace: Workspace, id: string, state: AlertState, actor = ANA, note: string | null = null) {
  return decide(workspace, { alerts: seen(workspace, id), state, note }, actor);
}

export function stateOf({ db }: Workspace, id: string) {
  return findAlert(db, id, NOW_MS)?.state;
}

/** Each entry as "author action state: note". */
export function storyOf({ db }: Workspace, id: string): string[] {
  return triageHistory(db, [id]).map(
    ({ author, action, toState, note }) => [author, action, toState].filter(Boolean).join(" ") + (note ? `: ${note}` : ""),
  );
}

/** One request each from some runs, `day` days after `NOW_MS`. */
export function visits(url: string, runs: number, day = 0, fields = {}) {
  return Array.from({ length: runs }, (_, index) =>
    anEvent({ url, run: `run-${day}-${index}`, timeMs: NOW_MS + day * DAY_MS + index * 1000, ...fields }),
  );
}
