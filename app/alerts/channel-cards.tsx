import { ContaminatedTable, SharedResourcesTable } from "../../components/channel/channel-tables";
import { LaneTimeline } from "../../components/channel/lane-timeline";
import { Card } from "../../components/ui/card";
import { ExportLink } from "../../components/ui/export-link";
import { Link } from "../../components/ui/link";
import { LogText } from "../../components/ui/log-text";
import { cardSteps, Pager } from "../../components/ui/pager";
import { formatExact } from "../../lib/format/numbers";
import { counted } from "../../lib/text/printable";
import type { Alert } from "../../lib/triage/alert-record";
import { firstValue, hrefOf, type Params, pageOf, pageWithin } from "../../lib/view/params";
import { eventsHref, exportHref } from "../../lib/view/routes";
import type { ResolvedEvidence } from "../../usecases/alerts/evidence";
import { contaminatedRunsOf } from "../../usecases/alerts/evidence-report";
import { leadingResources, timelineOf } from "../../usecases/channels/queries";
import { getWorkspace } from "../workspace";

const ROWS = 6;

/** The page that the cards are on, whose URL holds what they show. */
export interface Place {
  path: string;
  params: Params;
}

interface CardProps {
  alert: Alert;
  place: Place;
}

/** What runs passed to each other in an alert's evidence: the shared resources, one of them on a timeline, and the contaminated runs. */
export async function ChannelCards({ alert, evidence, place }: CardProps & { evidence: ResolvedEvidence }) {
  const total = evidence.resources.length;
  if (total === 0) return null;
  const { db } = await getWorkspace();
  const query = { ids: evidence.resources.map(({ id }) => id) };
  const page = pageWithin(Math.ceil(total / ROWS), place.params, "resources");
  const rows = leadingResources(db, query, ROWS, (page - 1) * ROWS);
  const chosen = evidence.resources.find(({ resource }) => resource === firstValue(place.params, "channel")) ?? rows[0];
  if (!chosen) return null;

  return (
    <>
      <Card
        flush
        id="resources"
        title="Shared resources"
        description="One run wrote each of these, and another then read or wrote it. The figures cover all history. Choose one for the timeline."
        actions={<ExportLink href={exportHref("shared-resources", { alert: alert.id })} what="shared resources" />}
        footer={
          total > ROWS && <Pager {...cardSteps(place, "resources", page, total / ROWS)}>{counted(total, "resource")}</Pager>
        }
      >
        <SharedResourcesTable
          resources={rows}
          chosen={chosen.resource}
          hrefOf={(resource) => hrefOf(place.path, place.params, { channel: resource, lanes: null })}
        />
      </Card>
      <TimelineCard alert={alert} id={chosen.id} resource={chosen.resource} place={place} />
      <ContaminatedCard alert={alert} place={place} />
    </>
  );
}

async function TimelineCard({ alert, id, resource, place }: CardProps & { id: number; resource: string }) {
  const { stretches, isWhole } = await timelineOf(await getWorkspace(), id, pageOf(place.params, "lanes"));
  const page = pageWithin(stretches.length, place.params, "lanes");
  const lanes = stretches[page - 1];
  const eventParams = { alert: alert.id, resource };
  return (
    <Card
      id="lanes"
      title="Who wrote, and who then read"
      description={<LogText maxLength={200}>{resource}</LogText>}
      actions={<ExportLink href={exportHref("events", eventParams)} what="the events of this resource" />}
      footer={
        <Pager {...cardSteps(place, "lanes", page, stretches.length)} labels={["Earlier", "Later"]}>
          {stretches.length > 1 && `Part ${page}${isWhole ? ` of ${stretches.length}` : ""}. `}
          <Link href={eventsHref({ range: "all" }, eventParams)} className="link">
            All events of this resource
          </Link>
        </Pager>
      }
    >
      {lanes ? <LaneTimeline lanes={lanes} /> : <p className="text-muted">Retention has deleted its events.</p>}
    </Card>
  );
}

async function ContaminatedCard({ alert, place }: CardProps) {
  const total = alert.totals?.contaminated ?? 0;
  const page = pageWithin(Math.ceil(total / ROWS), place.params, "contaminated");
  const runs = await contaminatedRunsOf(await getWorkspace(), alert.id, ROWS, (page - 1) * ROWS);
  const who = `${alert.totals?.isPartial ? "At least " : ""}${counted(total, alert.totals?.runs ? "run" : "client")}`;
  return (
    <Card
      flush
      id="contaminated"
      title="Contaminated runs"
      description={
        total > 0 && `${who} read what another wrote, so their results are not independent. Export them to run them again.`
      }
      actions={<ExportLink href={exportHref("contaminated-runs", { alert: alert.id })} what="contaminated runs" />}
      footer={
        total > ROWS && (
          <Pager {...cardSteps(place, "contaminated", page, total / ROWS)}>
            {(page - 1) * ROWS + 1}–{Math.min(page * ROWS, total)} of {formatExact(total)}
          </Pager>
        )
      }
    >
      <ContaminatedTable runs={runs} />
    </Card>
  );
}
