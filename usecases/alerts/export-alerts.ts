import type { Workspace } from "../../db/workspace";
import { channelsIn, headlineFigures } from "../../lib/alert/evidence";
import { timeCell } from "../../lib/export/usage-columns";
import type { EventFilter } from "../../lib/filter/filter";
import { isoTime } from "../../lib/time/periods";
import { type Alert, isSuppressed } from "../../lib/triage/alert-record";
import { alertsMatching } from "./matching-alerts";

export type AlertExportRow = ReturnType<typeof alertExportRow>;

/** Every alert that the filter selects: low, dismissed and suppressed ones too. */
export async function alertExportRows(
  workspace: Workspace,
  filter: EventFilter,
  nowMs = Date.now(),
  ids?: readonly string[],
): Promise<AlertExportRow[]> {
  return (await alertsMatching(workspace, { ids }, filter, nowMs)).map(alertExportRow);
}

export function alertExportRow(alert: Alert) {
  const { runs, writes, contaminated, lastActiveMs } = headlineFigures(alert.totals);
  return {
    id: alert.id,
    state: alert.state,
    severity: alert.severity,
    suppressed: isSuppressed(alert),
    subject_type: alert.subject.type,
    subject: alert.subject.name,
    domains: alert.domains,
    summary: alert.summary,
    since: isoTime(alert.sinceMs),
    first_signal: isoTime(alert.firstSignalMs),
    last_signal: isoTime(alert.lastSignalMs),
    title: alert.title,
    runs,
    writes,
    contaminated,
    last_active: timeCell(lastActiveMs),
    retired: alert.retired,
    signals: alert.signals.map((signal) => ({
      kind: signal.kind,
      severity: signal.severity,
      summary: signal.summary,
      at: isoTime(signal.atMs),
      since: isoTime(signal.sinceMs),
      suppressed: signal.suppressed,
      numbers: signal.numbers,
      evals: signal.evals,
      resources: signal.resources,
      channel: channelsIn(signal.evidence)[0] ?? null,
    })),
  };
}
