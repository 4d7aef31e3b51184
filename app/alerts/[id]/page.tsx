import type { Metadata } from "next";
import { notFound } from "next/navigation";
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
import { printable } from "../../../lib/text/printable";
import { type Alert, shownSeverity } from "../../../lib/triage/alert-record";
import { alertHref } from "../../../lib/triage/inbox";
import { subjectLabel } from "../../../lib/triage/labels";
import { loggedPeriod } from "../../../lib/view/history";
import { firstValue, type Params } from "../../../lib/view/params";
import { exportHref } from "../../../lib/view/routes";
import { evidenceOfAlert } from "../../../usecases/alerts/evidence-report";
import { activeSuppressions, findAlert, neighboursInInbox, triageHistory } from "../../../usecases/alerts/inbox";
import { storePage } from "../../store-page";
import { getWorkspace } from "../../workspace";
import { ChannelCards } from "../channel-cards";
import { reviewerActions, StatedName } from "../reviewer";
import { EventsCard, type EvidenceProps, GapsCard, GraphCard, RunsCard, Totals, TrafficCard } from "./evidence-cards";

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

  const evidence = evidenceOfAlert(await getWorkspace(), alert);
  const { previous, next } = neighboursInInbox(db, alert.id, nowMs);
  const packHref = exportHref("incident", { id: alert.id });
  return (
    <>
      <PageHeader
        parent={{ href: "/alerts", label: "Alerts" }}
        title={<LogText maxLength={300}>{subjectLabel(alert.subject)}</LogText>}
        description={
          <>
            <SeverityBadge severity={shownSeverity(alert)} />{" "}
            <span className="font-medium text-ink">
              <LogText>{`${alert.title}.`}</LogText>
            </span>{" "}
            <LogText maxLength={600}>{alert.summary}</LogText>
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
          {alert.totals && (
            <Totals
              alert={alert}
              totals={alert.totals}
              hasChannel={evidence.resources.length > 0 || alert.totals.contaminated > 0}
            />
          )}
          <Card flush title="Signals" description={<Destinations domains={alert.domains} />}>
            {alert.signals.length > 0 ? (
              <SignalList signals={alert.signals} />
            ) : (
              <p className="px-4 pb-4 text-muted">{alert.retired} Its history is kept, and it returns if a signal does.</p>
            )}
          </Card>
          <EvidenceOrNotice alert={alert} evidence={evidence} params={await searchParams} />
        </div>
      </div>
      {alert.totals && alert.retired === null && <FirstEvents alert={alert} evidence={evidence} />}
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

// These two fail on their own, so that the alert can be read and decided while the event store is down.
const EvidenceOrNotice = storePage(Evidence);
const FirstEvents = storePage(EventsCard);

async function Evidence({ alert, evidence, params }: EvidenceProps & { params: Params }) {
  const logs = loggedPeriod(await (await getWorkspace()).store.days(), Date.now());
  if (!logs || alert.retired !== null) return null;
  return (
    <>
      <TrafficCard alert={alert} logs={logs} />
      {alert.subject.type === "source" && <GapsCard source={alert.subject.name} logs={logs} />}
      <ChannelCards alert={alert} evidence={evidence} place={{ path: alertHref(alert.id), params }} />
      {alert.totals && <GraphCard alert={alert} evidence={evidence} expand={firstValue(params, "expand")} />}
      {alert.totals && <RunsCard alert={alert} />}
    </>
  );
}
