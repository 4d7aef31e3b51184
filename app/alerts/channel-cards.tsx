import { ContaminatedTable, SharedResourcesTable } from "../../components/channel/channel-tables";
import { LaneTimeline } from "../../components/channel/lane-timeline";
import { partNote } from "../../components/destinations/destination-detail";
import { Card } from "../../components/ui/card";
import { ExportLink } from "../../components/ui/export-link";
import { Link } from "../../components/ui/link";
import { LogText } from "../../components/ui/log-text";
import { cardSteps, Pager } from "../../components/ui/pager";
import { lanePages } from "../../lib/channel/lanes";
import type { EventFilter } from "../../lib/filter/filter";
import { formatExact } from "../../lib/format/numbers";
import type { EventReader } from "../../lib/store/event-store";
import { counted } from "../../lib/text/printable";
import type { Period } from "../../lib/time/periods";
import { filterParams } from "../../lib/view/filter-params";
import { firstValue, hrefOf, type Params, pageWithin } from "../../lib/view/params";
import { eventsHref, exportHref } from "../../lib/view/routes";
import {
  boundedChannels,
  type ChannelSources,
  type Channels,
  channelOf,
  contaminatedRuns,
  findChannels,
  firstTouches,
  leadingResources,
} from "../../usecases/alerts/channels";
import { getWorkspace } from "../workspace";

const ROWS = 6;
/** A page follows only this much of a channel. The exports have all of it. */
const MAX_RESOURCES = 600;
const MAX_TIMELINE_TOUCHES = 4000;
const MAX_TRACED_TOUCHES = 50_000;

/** The page that the cards are on, whose URL holds what they show. */
export interface Place {
  path: string;
  params: Params;
}

interface ChannelCardsProps {
  store: EventReader;
  filter: EventFilter;
  /** Where there is too much to follow, the part to show. The exports keep the whole filter. */
  part: Period | null;
  place: Place;
}

/** What runs passed to each other: the shared resources, one of them on a timeline, and the contaminated runs. */
export async function ChannelCards({ store, filter, part, place }: ChannelCardsProps) {
  const sources = { db: (await getWorkspace()).db, store };
  const whole = await findChannels(sources, filter);
  const channels = await boundedChannels(sources, whole, part);
  const exportParams = filterParams(whole.filter);
  const { resources, complete } = await leadingResources(sources, channels, MAX_RESOURCES);
  const chosen = resources.find(({ resource }) => resource === firstValue(place.params, "channel")) ?? resources[0];
  if (!chosen) return null;

  const page = pageWithin(Math.ceil(resources.length / ROWS), place.params, "resources");
  const total = counted(resources.length, "resource");
  return (
    <>
      <Card
        flush
        id="resources"
        title="Shared resources"
        description={`One run wrote each of these, and another then read or wrote it. Choose one for the timeline.${partNote(part)}`}
        actions={<ExportLink href={exportHref("shared-resources", exportParams)} what="shared resources" />}
        footer={
          resources.length > ROWS && (
            <Pager {...cardSteps(place, "resources", page, resources.length / ROWS)}>
              {complete ? total : `The ${total} with most runs`}
            </Pager>
          )
        }
      >
        <SharedResourcesTable
          resources={resources.slice((page - 1) * ROWS, page * ROWS)}
          chosen={chosen.resource}
          hrefOf={(resource) => hrefOf(place.path, place.params, { channel: resource, lanes: null })}
        />
      </Card>
      <TimelineCard sources={sources} channel={channelOf(channels, chosen.resource)} resource={chosen.resource} place={place} />
      {channels.signalled.length > 0 && (
        <ContaminatedCard
          sources={sources}
          isPart={part !== null}
          channels={channels}
          exportParams={exportParams}
          place={place}
        />
      )}
    </>
  );
}

interface TimelineCardProps {
  sources: ChannelSources;
  channel: Channels;
  resource: string;
  place: Place;
}

async function TimelineCard({ sources, channel, resource, place }: TimelineCardProps) {
  const { touches, complete } = await firstTouches(sources, channel, MAX_TIMELINE_TOUCHES);
  const stretches = lanePages(touches);
  const page = pageWithin(stretches.length, place.params, "lanes");
  const lanes = stretches[page - 1];
  const eventParams = filterParams(channel.filter);
  return (
    <Card
      id="lanes"
      title="Who wrote, and who then read"
      description={<LogText maxLength={200}>{resource}</LogText>}
      actions={<ExportLink href={exportHref("events", eventParams)} what="the events of this resource" />}
      footer={
        <Pager {...cardSteps(place, "lanes", page, stretches.length)} labels={["Earlier", "Later"]}>
          {stretches.length > 1 && `Part ${page} of ${complete ? "" : "the first "}${stretches.length}. `}
          <Link href={eventsHref({ range: "all" }, eventParams)} className="link">
            All events of this resource
          </Link>
        </Pager>
      }
    >
      {lanes ? <LaneTimeline lanes={lanes} /> : <p className="text-muted">Every request to it was refused or failed.</p>}
    </Card>
  );
}

interface ContaminatedCardProps {
  sources: ChannelSources;
  channels: Channels;
  isPart: boolean;
  exportParams: Params;
  place: Place;
}

async function ContaminatedCard({ sources, channels, isPart, exportParams, place }: ContaminatedCardProps) {
  const { runs, ...search } = await contaminatedRuns(sources, channels, MAX_TRACED_TOUCHES);
  const complete = search.complete && !isPart;
  const page = pageWithin(Math.ceil(runs.length / ROWS), place.params, "contaminated");
  const total = `${complete ? "" : "At least "}${counted(runs.length, runs.some(({ first }) => first.isRun) ? "run" : "client")}`;
  return (
    <Card
      flush
      id="contaminated"
      title="Contaminated runs"
      description={
        runs.length > 0 &&
        `${total} read what another wrote, so their results are not independent. Export them to run them again.`
      }
      actions={<ExportLink href={exportHref("contaminated-runs", exportParams)} what="contaminated runs" />}
      footer={
        runs.length > ROWS && (
          <Pager {...cardSteps(place, "contaminated", page, runs.length / ROWS)}>
            {(page - 1) * ROWS + 1}–{Math.min(page * ROWS, runs.length)} of {formatExact(runs.length)}
            {!complete && " found so far. The export has all."}
          </Pager>
        )
      }
    >
      <ContaminatedTable runs={runs.slice((page - 1) * ROWS, page * ROWS)} />
    </Card>
  );
}
