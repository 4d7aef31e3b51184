import { countAlerts } from "../../db/alerts/find-alerts";
import { findSignOff, listSignOffs } from "../../db/review/sign-offs";
import type { Workspace } from "../../db/workspace";
import type { SignOff, WeekReport } from "../../lib/review/week-report";
import { parseWeek, weekOf } from "../../lib/review/weeks";
import { DAY_MS, type Period } from "../../lib/time/periods";
import { INBOX } from "../../lib/triage/inbox";
import { loggedPeriod } from "../../lib/view/history";
import { listAlerts } from "../alerts/inbox";
import { standingDecisions } from "../policy/write-decisions";
import { openByEndOf, weekFindings, weekReport } from "./week-report";

export { findSignOff };

export const ALERTS_SHOWN = 20;
/** Longer than a week, so that a review that is a few days late misses no expiry. */
export const EXPIRING_DAYS = 10;

export type WeekUnderReview = NonNullable<Awaited<ReturnType<typeof reviewWeek>>>;

/** All that a reviewer goes through for a week, by default the last one with logs. Null while there are no logs. */
export async function reviewWeek(workspace: Workspace, asked: Period | null, nowMs: number) {
  const logs = loggedPeriod(await workspace.store.days(), nowMs);
  if (!logs) return null;
  const week = asked ?? weekOf(logs.toMs - 1);
  const [report, progress] = await Promise.all([weekFindings(workspace, week, logs, nowMs), progressOn(workspace, week, nowMs)]);

  const isExpiring = ({ expiresMs }: { expiresMs: number | null }) =>
    expiresMs !== null && expiresMs < nowMs + EXPIRING_DAYS * DAY_MS;
  const approvals = standingDecisions(workspace, nowMs)
    .filter(isExpiring)
    .sort((a, b) => (a.expiresMs ?? 0) - (b.expiresMs ?? 0));
  return { logs, week, report, ...progress, expiring: { suppressions: report.suppressions.filter(isExpiring), approvals } };
}

async function progressOn(workspace: Workspace, week: Period, nowMs: number) {
  const { db } = workspace;
  return {
    signOffs: await listSignOffs(workspace),
    /** The alerts that were raised by the week's end and are open still. `lines` has the first of them. */
    open: countAlerts(db, openByEndOf(week), nowMs),
    lines: await listAlerts(workspace, openByEndOf(week), nowMs, { limit: ALERTS_SHOWN }),
    inInbox: countAlerts(db, INBOX, nowMs),
  };
}

/** The record that signing off would make of the week of this date, by default the last one with logs. */
export async function draftReview(
  workspace: Workspace,
  date: string | null,
  nowMs: number,
): Promise<{ report: WeekReport; signed: SignOff | null } | null> {
  const logs = loggedPeriod(await workspace.store.days(), nowMs);
  const week = logs && (date === null ? weekOf(logs.toMs - 1) : parseWeek(date));
  return week && { report: await weekReport(workspace, week, logs, nowMs), signed: null };
}
