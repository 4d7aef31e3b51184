import { severityRank } from "../alert/alert";
import { headlineFigures } from "../alert/evidence";
import { counted, printable } from "../text/printable";
import { DAY_MS, isoTime } from "../time/periods";
import { type Alert, activeSignals, shownSeverity } from "../triage/alert-record";
import { STATE_LABELS, subjectLabel } from "../triage/labels";
import { defang } from "./defang";
import type { Message } from "./message";

/** An alert whose last signal is older than this comes from imported history. */
const NEWS_AGE_MS = DAY_MS;
const MAX_SINGLE_MESSAGES = 5;
const SUMMARY_ALERTS = 50;
const SUMMARY_LINES = 10;
const SIGNALS_PER_ALERT = 10;
const RESOURCES_PER_SIGNAL = 5;

export interface AlertNews {
  alert: Alert;
  change: "new" | "escalated" | "reopened";
}

/** A message for each alert, or one summary where they are many or come from old logs. */
export function alertMessages(news: readonly AlertNews[], nowMs: number): Message[] {
  const rank = ({ alert }: AlertNews) => severityRank(shownSeverity(alert));
  const worstFirst = news.toSorted((a, b) => rank(b) - rank(a) || b.alert.lastSignalMs - a.alert.lastSignalMs);
  const isHistory = news.some(({ alert, change }) => change === "new" && alert.lastSignalMs < nowMs - NEWS_AGE_MS);
  return isHistory || news.length > MAX_SINGLE_MESSAGES ? [summary(worstFirst)] : worstFirst.map(single);
}

function single({ alert, change }: AlertNews): Message {
  const severity = shownSeverity(alert);
  const name = subjectLabel(alert.subject);
  const titles = {
    new: `New ${severity} alert: ${name}`,
    escalated: `Escalated ${severity} alert: ${name}`,
    reopened: `Reopened ${severity} alert: ${name}`,
  };
  return {
    type: `alert.${change}`,
    data: { alert: alertData(alert) },
    title: titles[change],
    lines: [alert.summary, `${STATE_LABELS[alert.state]} · alert ${alert.id}`],
    path: `/alerts/${alert.id}`,
  };
}

function summary(news: readonly AlertNews[]): Message {
  const lines = news
    .slice(0, SUMMARY_LINES)
    .map(({ alert }) => `${shownSeverity(alert)} · ${subjectLabel(alert.subject)} · ${alert.summary}`);
  return {
    type: "alerts.summary",
    data: {
      count: news.length,
      alerts: news.slice(0, SUMMARY_ALERTS).map(({ alert, change }) => ({ change, ...alertData(alert) })),
    },
    title: `${counted(news.length, "alert")} to review`,
    lines: news.length > SUMMARY_LINES ? [...lines, `and ${news.length - SUMMARY_LINES} more`] : lines,
    path: "/alerts",
  };
}

function alertData(alert: Alert) {
  const { runs, writes, contaminated, lastActiveMs } = headlineFigures(alert.totals);
  return {
    id: alert.id,
    state: alert.state,
    severity: shownSeverity(alert),
    subject: { type: alert.subject.type, name: plainName(alert.subject.name) },
    domains: alert.domains.map(plainName),
    title: defang(alert.title),
    summary: defang(alert.summary),
    runs,
    writes,
    contaminated,
    last_active: lastActiveMs === null ? null : isoTime(lastActiveMs),
    signals: activeSignals(alert)
      .slice(-SIGNALS_PER_ALERT)
      .map((signal) => ({
        kind: signal.kind,
        severity: signal.severity,
        at: isoTime(signal.atMs),
        summary: defang(signal.summary),
        resources: signal.resources.slice(0, RESOURCES_PER_SIGNAL).map(defang),
      })),
  };
}

/** A bare name repeats no write, and programs need it whole. Anything that could be more than a name is defanged. */
function plainName(name: string): string {
  return /[/?#\\]/.test(name) ? defang(name) : printable(name);
}
