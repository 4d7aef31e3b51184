import { triageHistory } from "../../db/alerts/history";
import type { Workspace } from "../../db/workspace";
import { CONTAMINATED_COLUMNS } from "../../lib/channel/columns";
import type { ContaminatedRun } from "../../lib/channel/trace";
import { wasAccepted } from "../../lib/detectors/signal";
import { isWrite } from "../../lib/event/event";
import { encodeTable } from "../../lib/export/encode";
import { EXPORTED_EVENT_COLUMNS } from "../../lib/export/event-columns";
import type { EventFilter } from "../../lib/filter/filter";
import { INCIDENT_MEASURES, type Incident, incidentReport } from "../../lib/report/incident-report";
import type { Settings } from "../../lib/settings/settings";
import { scanPages } from "../../lib/store/scan-all";
import { dayOf, isoTime, periodOfDays } from "../../lib/time/periods";
import { type Alert, evidenceStartMs } from "../../lib/triage/alert-record";
import packageJson from "../../package.json";
import { contaminatedRuns, findChannels, sharedResources } from "../alerts/channels";
import { alertExportRow } from "../alerts/export-alerts";
import { runsTable } from "../export/runs";
import { coverageOf } from "../traffic/coverage";
import { measure } from "../traffic/traffic";
import { ZipWriter } from "./zip";

/** The evidence of an alert as a ZIP archive, for people who have no access to the dashboard. */
export async function* incidentPack(workspace: Workspace, alert: Alert, nowMs: number): AsyncGenerator<Uint8Array> {
  const { db, store, settings } = workspace;
  const filter = { domains: alert.domains, scope: "all" } as const;
  // Sums leave out the flows that a proxy logged too, which they would count twice.
  const summed = { ...filter, scope: "with_internal" } as const;
  const totals = await measure(store, summed, INCIDENT_MEASURES);
  const channels = await findChannels(workspace, filter);
  const { runs: contaminated } = await contaminatedRuns(workspace, channels);

  const seen: Pick<Incident, "exportedEvents" | "accepted"> = { exportedEvents: 0, accepted: { writes: 0, firstMs: null } };
  async function* events() {
    for await (const page of scanPages(store, filter)) {
      const writes = page.filter((event) => isWrite(event.access) && wasAccepted(event));
      seen.exportedEvents += page.length;
      seen.accepted.writes += writes.length;
      seen.accepted.firstMs ??= writes[0]?.timeMs ?? null;
      yield page;
    }
  }

  const zip = new ZipWriter();
  yield* zip.add("events.csv", encodeTable({ columns: EXPORTED_EVENT_COLUMNS, pages: events() }, "csv"));
  yield* zip.add("runs.csv", runsCsv(workspace, summed, contaminated));

  const period = periodOfDays(dayOf(evidenceStartMs(alert)), dayOf(Math.max(totals.lastMs ?? 0, alert.lastSignalMs)));
  const observed = alert.subject.type === "source" ? { sources: [alert.subject.name] } : summed;
  const report = incidentReport({
    ...seen,
    alert,
    createdMs: nowMs,
    totals,
    contaminated,
    resources: await sharedResources(workspace, channels),
    history: triageHistory(db, [alert.id]),
    coverage: await coverageOf(store, { ...observed, ...period }),
  });
  yield* zip.add("report.md", [report]);

  const manifest = {
    version: packageJson.version,
    created: isoTime(nowMs),
    alert: alertExportRow(alert),
    filter,
    events: seen.exportedEvents,
    settings: analysisSettings(settings),
    files: [...zip.files],
  };
  yield* zip.add("manifest.json", [`${JSON.stringify(manifest, null, 2)}\n`]);
  yield* zip.end();
}

/** The usual columns of runs, and whether each is contaminated. That is unknown for a run whose requests are not all visible. */
function runsCsv(workspace: Workspace, filter: EventFilter, contaminated: readonly ContaminatedRun[]): AsyncGenerator<string> {
  const byActor = new Map<string | null, ContaminatedRun>(contaminated.map((run) => [run.first.actor, run]));
  const { columns, pages } = runsTable({ ...workspace, filter, params: {} });
  const details = CONTAMINATED_COLUMNS.filter(({ name }) => !columns.some((column) => column.name === name));
  const marks: typeof columns = [
    { name: "contaminated", value: (row) => byActor.has(row.actor) || (row.opaque > 0 ? null : false) },
    ...details.map(({ name, value }): (typeof columns)[number] => ({
      name,
      value: (row) => {
        const run = byActor.get(row.actor);
        return run ? value(run) : null;
      },
    })),
  ];
  return encodeTable({ columns: [...columns, ...marks], pages }, "csv");
}

/** The settings that shape events and signals. A pack is passed around, so those that can hold a secret stay out. */
function analysisSettings({ network, runs, mappings, sites, services, detection, policy, retention }: Settings) {
  return { network, runs: { ...runs, viewer_url: undefined }, mappings, sites, services, detection, policy, retention };
}
