import { HistoryList } from "../../components/alerts/history-list";
import { SignalList } from "../../components/alerts/signal-list";
import { StateBadge } from "../../components/alerts/state-badge";
import { ButtonLink } from "../../components/ui/button";
import { Card } from "../../components/ui/card";
import { Link } from "../../components/ui/link";
import { LogText } from "../../components/ui/log-text";
import { Notice } from "../../components/ui/notice";
import { findAlerts } from "../../db/alerts/find-alerts";
import { triageHistory } from "../../db/alerts/history";
import type { EventFilter } from "../../lib/filter/filter";
import type { Period } from "../../lib/time/periods";
import type { Alert } from "../../lib/triage/alert-record";
import { alertHref } from "../../lib/triage/inbox";
import { subjectLabel } from "../../lib/triage/labels";
import { hrefOf, type Params } from "../../lib/view/params";
import { destinationHref } from "../../lib/view/routes";
import { PAGE_SHARING_BUDGET } from "../../usecases/alerts/channels";
import { holdingEvents } from "../../usecases/traffic/holding-reader";
import { latestSharedPart } from "../../usecases/traffic/latest-part";
import { measure } from "../../usecases/traffic/traffic";
import { getWorkspace } from "../workspace";
import { ChannelCards, type Place } from "./channel-cards";

const MAX_ALERTS = 5;
/** With more writes than this, following them would slow the whole page, so it waits to be asked. */
const MAX_WRITES_UNASKED = 30_000;

interface DestinationFindingsProps {
  domain: string;
  filter: EventFilter & Period;
  /** The page's query, in which the cards keep their choices. */
  params?: Params;
}

/** A destination's signals and earlier decisions, and what runs passed to each other there. */
export async function DestinationFindings({ domain, filter, params = {} }: DestinationFindingsProps) {
  const { db, store } = await getWorkspace();
  const alerts = findAlerts(db, { domains: [domain] }, Date.now(), { limit: MAX_ALERTS });
  const { writes } = await measure(store, { domains: [domain], toMs: filter.toMs }, ["writes"]);
  const hasChannel = alerts.some(({ signals }) => signals.some(({ kind }) => kind === "shared_channel"));
  const path = destinationHref(domain);
  const own = { ...filter, domains: [domain] };
  const isBusy = writes > MAX_WRITES_UNASKED;
  return (
    <>
      {alerts.map((alert) => (
        <AlertCard key={alert.id} alert={alert} isOwn={alert.subject.name === domain} />
      ))}
      {isBusy && !params.channel ? (
        <Notice>
          {hasChannel ? "Runs passed things to each other here." : "No detector saw runs pass anything to each other here."}{" "}
          <Link href={hrefOf(path, params, { channel: "any" })} scroll={false} className="link">
            {hasChannel ? "Show the shared resources" : "Look for shared resources anyway"}
          </Link>
        </Notice>
      ) : (
        writes > 0 && <Sharing filter={own} hasChannel={hasChannel} place={{ path, params }} />
      )}
    </>
  );
}

interface SharingProps {
  filter: EventFilter & Period;
  hasChannel: boolean;
  place: Place;
}

async function Sharing({ filter, hasChannel, place }: SharingProps) {
  const { store } = await getWorkspace();
  const part = await latestSharedPart(store, filter, PAGE_SHARING_BUDGET);
  const { domains, fromMs, toMs } = { ...filter, ...part };
  // Where there is a channel, finding its contaminated runs reads all these events in any case.
  const reader = hasChannel ? holdingEvents(store, { domains, fromMs, toMs, shared: true }) : store;
  return <ChannelCards store={reader} filter={filter} part={part} place={place} />;
}

async function AlertCard({ alert, isOwn }: { alert: Alert; isOwn: boolean }) {
  const entries = triageHistory((await getWorkspace()).db, [alert.id]);
  return (
    <Card
      flush
      title={isOwn ? "Signals and decisions" : <LogText>{`Named in the alert on ${subjectLabel(alert.subject)}`}</LogText>}
      actions={
        <>
          <StateBadge state={alert.state} />
          <ButtonLink small href={alertHref(alert.id)}>
            Open the alert
          </ButtonLink>
        </>
      }
    >
      <SignalList signals={alert.signals} />
      {entries.length > 0 && (
        <div className="border-t p-4">
          <HistoryList entries={entries} />
        </div>
      )}
    </Card>
  );
}
