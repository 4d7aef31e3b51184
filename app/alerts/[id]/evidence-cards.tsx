import { BaselineChart } from "../../../components/alerts/baseline-chart";
import { FanInGraph } from "../../../components/charts/fan-in-graph";
import { TrafficChart } from "../../../components/charts/traffic-chart";
import { GapsTable } from "../../../components/coverage/gaps-table";
import { EventsTable } from "../../../components/events/events-table";
import { ButtonLink } from "../../../components/ui/button";
import { Card } from "../../../components/ui/card";
import { ExportLink } from "../../../components/ui/export-link";
import { Link } from "../../../components/ui/link";
import { LogText } from "../../../components/ui/log-text";
import { ActorLink } from "../../../components/ui/names";
import { Stat, Stats } from "../../../components/ui/stat";
import { type Column, Table } from "../../../components/ui/table";
import { Bytes, Count, NotLogged, Time, Writes } from "../../../components/ui/values";
import type { EventFilter } from "../../../lib/filter/filter";
import { formatCount } from "../../../lib/format/numbers";
import { formatAge, formatPeriod } from "../../../lib/format/times";
import type { EventReader } from "../../../lib/store/event-store";
import { DAY_MS, dayOf, type Period } from "../../../lib/time/periods";
import { type Alert, evidenceStartMs, ownDomains } from "../../../lib/triage/alert-record";
import { filterParams, linkParams } from "../../../lib/view/filter-params";
import { hrefOf } from "../../../lib/view/params";
import { eventsHref, exportHref } from "../../../lib/view/routes";
import { firstEvents } from "../../../usecases/alerts/alert-evidence";
import { gapsIn } from "../../../usecases/traffic/coverage";
import { fanInOf } from "../../../usecases/traffic/fan-in";
import { measure, trafficSeries } from "../../../usecases/traffic/traffic";
import { StopRun } from "../../policy/controls";
import { getWorkspace } from "../../workspace";

const DAYS_BEFORE = 28;
const DAYS_AFTER = 84;
const RUNS_SHOWN = 6;
const EVENTS_SHOWN = 10;

interface EvidenceProps {
  store: EventReader;
  alert: Alert;
  filter: EventFilter & Period;
}

/** A signal has the numbers of the moment that it fired. These say what has come of it. */
export async function SoFar({ store, filter }: Omit<EvidenceProps, "alert">) {
  const totals = await measure(store, filter, ["actors", "runs", "requests", "denied", "writes", "opaque", "lastMs"]);
  return (
    <Stats>
      <Stat label={totals.runs === 0 && totals.actors > 0 ? "Clients" : "Runs"} note={formatPeriod(filter)}>
        <Count value={totals.actors} />
      </Stat>
      <Stat
        label={filter.resources ? "Requests to shared resources" : "Requests"}
        note={totals.denied > 0 && `and ${formatCount(totals.denied)} denied`}
      >
        <Count value={totals.requests} />
      </Stat>
      <Stat label="Writes">
        <Writes {...totals} />
      </Stat>
      <Stat label="Last event" note={totals.lastMs !== null && <Time ms={totals.lastMs} />}>
        {totals.lastMs === null ? <NotLogged /> : formatAge(totals.lastMs, Date.now())}
      </Stat>
    </Stats>
  );
}

export async function GapsCard({ source, logs }: { source: string; logs: Period }) {
  const filter = { fromMs: logs.fromMs, toMs: logs.toMs, sources: [source] };
  return (
    <Card
      flush
      title="Gaps in its logs"
      actions={<ExportLink href={exportHref("gaps", filterParams(filter))} what="these gaps" />}
    >
      <GapsTable gaps={await gapsIn((await getWorkspace()).store, filter)} />
    </Card>
  );
}

export async function TrafficCard({ alert, logs }: { alert: Alert; logs: Period }) {
  const { store } = await getWorkspace();
  const filter = {
    fromMs: Math.max(
      Math.min(logs.fromMs, dayOf(evidenceStartMs(alert)) * DAY_MS),
      (dayOf(evidenceStartMs(alert)) - DAYS_BEFORE) * DAY_MS,
    ),
    toMs: Math.min(
      Math.max(logs.toMs, (dayOf(alert.lastSignalMs) + 1) * DAY_MS),
      (dayOf(alert.lastSignalMs) + DAYS_AFTER) * DAY_MS,
    ),
    ...(alert.subject.type === "source"
      ? { sources: [alert.subject.name], scope: "all" as const }
      : { domains: ownDomains(alert) }),
  };
  const series = await trafficSeries(store, filter);
  const expected = alert.signals.find(({ kind }) => kind === "dormant_hot")?.numbers.expected_per_day;
  const days = expected === undefined ? [] : await store.aggregate({ filter, by: ["dayMs"], measures: ["tasks"] });
  return (
    <Card
      title="Before and since"
      description={formatPeriod(filter)}
      actions={<ExportLink href={exportHref("traffic", filterParams(filter))} what="this traffic" />}
    >
      <div className={expected === undefined ? undefined : "grid gap-x-6 gap-y-4 lg:grid-cols-2"}>
        {expected !== undefined && <BaselineChart series={series} days={days} expected={expected} signals={alert.signals} />}
        <TrafficChart series={series} heightPx={170} />
      </div>
    </Card>
  );
}

export async function GraphCard({ store, filter, expand }: Omit<EvidenceProps, "alert"> & { expand?: string }) {
  const graph = await fanInOf(store, filter, { level: filter.resources ? "resources" : "domains", expand });
  const params = linkParams(filter);
  return (
    <Card
      title="Fan-in"
      description={`The runs that converge here, ${formatPeriod(filter)}`}
      actions={
        <>
          <ExportLink href={exportHref("fan-in", params)} what="the links of this graph" />
          <ButtonLink small href={hrefOf("/fan-in", params, { level: "resources" })}>
            By resource
          </ButtonLink>
        </>
      }
    >
      <FanInGraph graph={graph} params={params} />
    </Card>
  );
}

export async function RunsCard({ store, alert, filter }: EvidenceProps) {
  const isUpload = alert.signals.some(({ kind }) => kind === "upload");
  const rows = await store.aggregate({
    filter,
    by: ["actor", "run", "eval"],
    measures: ["requests", "denied", "writes", "opaque", "bytesSent", "sentUnknown", "lastMs"],
    orderBy: { key: isUpload ? "bytesSent" : "lastMs", descending: true },
    limit: RUNS_SHOWN,
  });
  const columns: Column<(typeof rows)[number]>[] = [
    { header: "Run", grow: true, cell: (row) => <ActorLink actor={row.actor} isClient={row.run === null} /> },
    { header: "Eval", secondary: true, cell: (row) => row.eval && <LogText maxLength={24}>{row.eval}</LogText> },
    { header: "Requests", numeric: true, secondary: true, cell: (row) => <Count value={row.requests} /> },
    isUpload
      ? {
          header: "Sent",
          numeric: true,
          cell: (row) => <Bytes value={row.bytesSent} unknown={row.sentUnknown} of={row.requests} />,
        }
      : { header: "Denied", numeric: true, secondary: true, cell: (row) => <Count value={row.denied} /> },
    { header: "Writes", numeric: true, cell: (row) => <Writes {...row} /> },
    { header: "Last seen (UTC)", secondary: true, cell: (row) => <Time ms={row.lastMs} form="short" /> },
    { header: "Control", cell: (row) => row.run !== null && <StopRun small run={row.run} alertId={alert.id} /> },
  ];
  return (
    <Card
      flush
      title="Runs"
      description={isUpload ? "Those that sent the most." : "Those that were here last, and may still be running."}
      actions={<ExportLink href={exportHref("runs", linkParams(filter))} what="all of these runs" />}
      footer={
        <Link href={hrefOf("/runs", linkParams(filter))} className="link">
          All runs that were here
        </Link>
      }
    >
      <Table label="Runs" rows={rows} rowKey={(row) => `${row.run} ${row.actor}`} columns={columns} />
    </Card>
  );
}

export async function EventsCard({ store, alert, filter }: EvidenceProps) {
  const params = linkParams({ ...filter, domains: alert.domains });
  return (
    <Card
      flush
      title="First events"
      description="How the evidence starts."
      actions={<ExportLink href={exportHref("events", params)} what="the alert's events" />}
      footer={
        <Link href={eventsHref(params)} className="link">
          All events, {formatPeriod(filter)}
        </Link>
      }
    >
      <EventsTable events={await firstEvents(store, alert, filter, EVENTS_SHOWN)} />
    </Card>
  );
}
