import type { Metadata } from "next";
import { notFound } from "next/navigation";
import { cache } from "react";
import { AlertKeys, DecisionPanel } from "../../../components/alerts/decision-panel";
import { HistoryList } from "../../../components/alerts/history-list";
import { KeyHelp } from "../../../components/alerts/key-help";
import { SignalList } from "../../../components/alerts/signal-list";
import { StateBadge } from "../../../components/alerts/state-badge";
import { SuppressionList } from "../../../components/alerts/suppression-list";
import { SeverityBadge } from "../../../components/ui/badge";
import { Card } from "../../../components/ui/card";
import { ExportLink } from "../../../components/ui/export-link";
import { LogText } from "../../../components/ui/log-text";
import { DomainLink } from "../../../components/ui/names";
import { PageHeader } from "../../../components/ui/page-header";
import { findAlert, neighboursInInbox } from "../../../db/alerts/find-alerts";
import { triageHistory } from "../../../db/alerts/history";
import { activeSuppressions } from "../../../db/alerts/suppressions";
import { printable } from "../../../lib/text/printable";
import { type Alert, headlineOf, ownDomains } from "../../../lib/triage/alert-record";
import { alertHref } from "../../../lib/triage/inbox";
import { subjectLabel } from "../../../lib/triage/labels";
import { loggedPeriod } from "../../../lib/view/history";
import { firstValue, type Params } from "../../../lib/view/params";
import { exportHref } from "../../../lib/view/routes";
import { evidenceScope } from "../../../usecases/alerts/alert-evidence";
import { holdingEvents } from "../../../usecases/traffic/holding-reader";
import { storePage } from "../../store-page";
import { getWorkspace } from "../../workspace";
import { ChannelCards } from "../channel-cards";
import { reviewerActions, StatedName } from "../reviewer";
import { EventsCard, GapsCard, GraphCard, RunsCard, SoFar, TrafficCard } from "./evidence-cards";

interface AlertPageProps {
  params: Promise<{ id: string }>;
  searchParams: Promise<Params>;
}

export async function generateMetadata({ params }: AlertPageProps): Promise<Metadata> {
  const alert = findAlert((await getWorkspace()).db, (await params).id, Date.now());
  return { title: alert ? `Alert: ${printable(subjectLabel(alert.subject))}` : "Alert" };
}

export default async function AlertPage({ params, searchParams }: AlertPageProps) {
  const { db } = await getWorkspace();
  const nowMs = Date.now();
  const alert = findAlert(db, (await params).id, nowMs);
  if (!alert) notFound();

  const { severity, summary } = headlineOf(alert);
  const { previous, next } = neighboursInInbox(db, alert.id, nowMs);
  const packHref = exportHref("incident", { id: alert.id });
  return (
    <>
      <PageHeader
        parent={{ href: "/alerts", label: "Alerts" }}
        title={<LogText maxLength={300}>{subjectLabel(alert.subject)}</LogText>}
        description={
          <>
            <SeverityBadge severity={severity} /> <LogText>{summary}</LogText>
          </>
        }
        actions={
          <>
            <KeyHelp />
            <ExportLink href={packHref} variant="secondary" small={false}>
              Incident pack
            </ExportLink>
          </>
        }
      />
      <AlertKeys packHref={packHref} previousHref={previous && alertHref(previous)} nextHref={next && alertHref(next)} />
      <div className="grid items-start gap-4 xl:grid-cols-[minmax(0,1fr)_19.5rem]">
        <div className="flex min-w-0 flex-col gap-4 xl:sticky xl:top-4 xl:z-20 xl:order-last xl:max-h-[calc(100dvh-2rem)] xl:overflow-y-auto">
          <Decision alert={alert} nowMs={nowMs} />
        </div>
        <div className="flex min-w-0 flex-col gap-4">
          <Card flush title="Signals" description={<Destinations domains={alert.domains} />}>
            {alert.signals.length > 0 ? (
              <SignalList signals={alert.signals} />
            ) : (
              <p className="px-4 pb-4 text-muted">
                No signal fires any more, after late logs or changed settings. The history is kept.
              </p>
            )}
          </Card>
          <EvidenceOrNotice alert={alert} params={await searchParams} />
        </div>
      </div>
      {alert.domains.length > 0 && <FirstEvents alert={alert} />}
    </>
  );
}

function Destinations({ domains }: { domains: readonly string[] }) {
  if (domains.length === 0) return null;
  return (
    <span className="flex flex-wrap gap-x-2 *:[a]:text-accent">
      {domains.length === 1 ? "Destination" : "Destinations"}
      {domains.map((domain) => (
        <DomainLink key={domain} domain={domain} />
      ))}
    </span>
  );
}

async function Decision({ alert, nowMs }: { alert: Alert; nowMs: number }) {
  const { db } = await getWorkspace();
  const actions = await reviewerActions();
  const suppressions = activeSuppressions(db, nowMs, [alert.id]);
  return (
    <>
      <Card title="Decision" actions={<StateBadge state={alert.state} />}>
        <div className="flex flex-col gap-3">
          {actions && <DecisionPanel key={alert.id} alert={alert} actions={actions} />}
          <StatedName />
          <div className={actions ? "border-t pt-3" : undefined}>
            <HistoryList entries={triageHistory(db, [alert.id])} />
          </div>
        </div>
      </Card>
      {suppressions.length > 0 && (
        <Card flush title="Suppressions">
          <SuppressionList suppressions={suppressions} nowMs={nowMs} actions={actions} />
        </Card>
      )}
    </>
  );
}

/** Asked once for each request, however many parts of the page need it. Null for an empty store. */
const scopeOf = cache(async (alert: Alert) => {
  const { store } = await getWorkspace();
  const logs = loggedPeriod(await store.days(), Date.now());
  if (!logs) return null;
  const scope = await evidenceScope(store, alert, logs.toMs);
  const hasChannel = alert.signals.some(({ kind }) => kind === "shared_channel");
  // Where there is a channel, finding its contaminated runs reads all these events in any case.
  const shared = { domains: ownDomains(alert), ...scope.sharingPart, shared: true as const };
  return { ...scope, logs, hasChannel, store: hasChannel ? holdingEvents(store, shared) : store };
});

// These two fail on their own, so that the alert can be read and decided while the event store is down.
const EvidenceOrNotice = storePage(Evidence);
const FirstEvents = storePage(async ({ alert }: { alert: Alert }) => {
  const scope = await scopeOf(alert);
  return scope && <EventsCard store={scope.store} alert={alert} filter={scope.filter} />;
});

async function Evidence({ alert, params }: { alert: Alert; params: Params }) {
  const scope = await scopeOf(alert);
  if (!scope) return null;
  const { store, logs, filter, sharingPart, hasChannel } = scope;
  if (alert.domains.length === 0) {
    return alert.subject.type !== "source" ? null : (
      <>
        <TrafficCard alert={alert} logs={logs} />
        <GapsCard source={alert.subject.name} logs={logs} />
      </>
    );
  }

  const channels = hasChannel ? { domains: ownDomains(alert) } : filter;
  return (
    <>
      <SoFar store={store} filter={filter} />
      <TrafficCard alert={alert} logs={logs} />
      <ChannelCards store={store} filter={channels} part={sharingPart} place={{ path: alertHref(alert.id), params }} />
      <GraphCard store={store} filter={filter} expand={firstValue(params, "expand")} />
      <RunsCard store={store} alert={alert} filter={filter} />
    </>
  );
}
