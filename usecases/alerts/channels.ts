import { and, eq } from "drizzle-orm";
import type { Database } from "../../db/database";
import { isAmong } from "../../db/is-among";
import { alerts, signals } from "../../db/schema/alerts";
import { alertIdOf } from "../../lib/alert/alert";
import { addContaminated, ChannelTracer, type ContaminatedRun, type SharedResource, type Touch } from "../../lib/channel/trace";
import { distinct } from "../../lib/collections";
import { wasAccepted } from "../../lib/detectors/signal";
import { actorOf, type StoredEvent, WRITE_ACCESS } from "../../lib/event/event";
import type { EventFilter } from "../../lib/filter/filter";
import type { EventReader } from "../../lib/store/event-store";
import type { Row } from "../../lib/store/query";
import { scanPages } from "../../lib/store/scan-all";
import { DAY_MS, dayOf, type Period } from "../../lib/time/periods";
import { previousPeriod } from "../../lib/view/view";
import { latestSharedPart } from "../traffic/latest-part";

/** The parts of a filter that choose channels. `evals` and `actors` choose the readers, whoever wrote. */
export type ChannelFilter = Pick<EventFilter, "fromMs" | "toMs" | "domains" | "resources" | "evals" | "actors">;

export interface ChannelSources {
  db: Database;
  store: EventReader;
}

/** An address that runs fetched after a write elsewhere on its site. Only a signal can tell, since nobody wrote to it. */
interface DeadDrop {
  domain: string;
  resource: string;
  write: StoredEvent;
}

/** Where to look for traffic between runs. */
export interface Channels {
  filter: ChannelFilter;
  drops: DeadDrop[];
  /** The domains with a `shared_channel` signal. */
  signalled: string[];
  /** Writes before this time are not looked for. Without it, all are. */
  earliestWriteMs?: number;
}

const RESOURCE_MEASURES = ["actors", "writes", "posts", "reads", "firstMs", "lastMs"] as const;

const WRITES_TO_TRY = 20;
const LAST_FEW_WRITES = [2, 50];
/** Up to this many addresses are looked up one at a time, which can stop at the first event found. */
const MAX_SINGLE_LOOKUPS = 40;
/** The events on shared resources that a page follows of a site with many writes. */
export const PAGE_SHARING_BUDGET = 2000;

export async function findChannels({ db, store }: ChannelSources, wanted: ChannelFilter): Promise<Channels> {
  const { fromMs, toMs, domains, resources, evals, actors } = wanted;
  const alertIds = domains?.map((name) => alertIdOf({ type: "domain", name }));
  const named = db
    .select({ domain: alerts.subject, resources: signals.resources, sinceMs: signals.sinceMs, atMs: signals.atMs })
    .from(signals)
    .innerJoin(alerts, eq(alerts.id, signals.alertId))
    .where(and(eq(signals.kind, "shared_channel"), alertIds && isAmong(signals.alertId, alertIds)))
    .orderBy(signals.atMs)
    .all();

  const drops: DeadDrop[] = [];
  // A dead drop's signal names one address, which was not itself shared by then.
  const suspects = named.filter((signal) => signal.resources.length === 1);
  const settled = await sharedAmong(store, suspects);
  for (const { domain, sinceMs, atMs, ...signal } of suspects) {
    for (const resource of signal.resources.filter((name) => !settled.has(name) && (resources?.includes(name) ?? true))) {
      settled.add(resource);
      const filter = { domains: [domain], access: WRITE_ACCESS, fromMs: sinceMs, toMs: atMs + 1 };
      const write = (await store.scan({ filter, limit: WRITES_TO_TRY })).find(wasAccepted);
      if (write) drops.push({ domain, resource, write });
    }
  }
  return {
    filter: { fromMs, toMs, domains, resources, evals, actors },
    drops,
    signalled: distinct(named.map(({ domain }) => domain)),
  };
}

/** Which of the resources that some signals name, one each, were shared by the time of the last. The signals are in time order. */
async function sharedAmong(
  store: EventReader,
  named: readonly { domain: string; resources: string[]; sinceMs: number; atMs: number }[],
): Promise<Set<string | null>> {
  const fromMs = named.reduce((earliest, { sinceMs }) => Math.min(earliest, sinceMs), Number.POSITIVE_INFINITY);
  const latest = new Map((named.length <= MAX_SINGLE_LOOKUPS ? named : []).map((signal) => [signal.resources[0], signal]));
  const lookups = [...latest.values()].map(({ domain, resources, atMs }) =>
    store.scan({ filter: { domains: [domain], resources, fromMs, toMs: atMs + 1, shared: true }, limit: 1, newestFirst: true }),
  );
  const found = new Set((await Promise.all(lookups)).flat().map(({ resource }) => resource));

  const resources = named.flatMap((signal) => signal.resources).filter((resource) => !found.has(resource));
  if (resources.length === 0) return found;
  const domains = distinct(named.map(({ domain }) => domain));
  const filter = { domains, resources, fromMs, toMs: (named.at(-1)?.atMs ?? 0) + 1, shared: true as const };
  for (const row of await store.aggregate({ filter, by: ["resource"], measures: ["events"] })) found.add(row.resource);
  return found;
}

/** Narrows channels to what a page has time for: a part of their period, if one is given, and only the latest writes before it. */
export async function boundedChannels({ store }: ChannelSources, channels: Channels, part: Period | null): Promise<Channels> {
  if (part) return { ...channels, filter: { ...channels.filter, ...part }, earliestWriteMs: previousPeriod(part).fromMs };
  const { domains, fromMs } = channels.filter;
  if (!fromMs) return channels;
  // Rollups answer only for whole days.
  const before = { domains, fromMs: 0, toMs: dayOf(fromMs) * DAY_MS };
  return { ...channels, earliestWriteMs: (await latestSharedPart(store, before, PAGE_SHARING_BUDGET))?.fromMs };
}

/** Narrows channels to one of their resources. */
export function channelOf({ filter, drops, signalled }: Channels, resource: string): Channels {
  return { filter: { ...filter, resources: [resource] }, drops: drops.filter((drop) => drop.resource === resource), signalled };
}

/** The resources that runs met on, those with most runs first. */
export async function sharedResources(sources: ChannelSources, channels: Channels): Promise<SharedResource[]> {
  return (await leadingResources(sources, channels)).resources;
}

/** The first of those, about `limit` of them. */
export async function leadingResources({ store }: ChannelSources, { filter, drops }: Channels, limit?: number) {
  const query = { by: ["resource"], measures: RESOURCE_MEASURES, orderBy: { key: "actors", descending: true }, limit } as const;
  const found: SharedResource[] = [];
  let complete = true;
  for (const drop of [null, ...drops]) {
    const rows = await store.aggregate({ ...query, filter: drop ? dropFilter(drop, filter) : { ...filter, shared: true } });
    if (rows.length === limit) complete = false;
    for (const { resource, ...row } of rows) {
      // An endpoint that many runs only POST to, such as a form or a model's API, passes nothing between them.
      const isEndpoint = row.reads === 0 && row.writes === row.posts;
      if (resource !== null && !isEndpoint) found.push({ ...row, resource, deadDrop: drop !== null });
    }
  }
  return { resources: found.sort((a, b) => b.actors - a.actors), complete };
}

/** Every touch of the channels, a page at a time, whatever its run. Each resource's touches come in time order. */
export async function* touchPages({ store }: ChannelSources, channels: Channels): AsyncGenerator<Touch[]> {
  const { filter, drops, earliestWriteMs } = channels;
  const { evals: _evals, actors: _actors, ...place } = filter;
  const tracer = new ChannelTracer();
  const traced = (events: StoredEvent[]) => events.flatMap((event) => tracer.trace(event) ?? []);

  for (const drop of drops) {
    const written = traced([{ ...drop.write, resource: drop.resource }]);
    yield written.filter(({ timeMs }) => timeMs >= (place.fromMs ?? 0) && timeMs < (place.toMs ?? Number.POSITIVE_INFINITY));
    for await (const events of scanPages(store, dropFilter(drop, place))) yield traced(events);
  }
  if (place.fromMs) {
    const earlier = await latestWrites(store, { ...place, fromMs: earliestWriteMs, toMs: place.fromMs });
    for (const { resource, actor, lastMs } of earlier) {
      if (resource !== null && actor !== null && lastMs !== null) tracer.recordWrite(resource, { actor, timeMs: lastMs });
    }
  }
  for await (const events of scanPages(store, { ...place, shared: true })) yield traced(events);
}

/** Writes in time order, among them each shared resource's latest and the latest by another actor than that one. */
async function latestWrites(store: EventReader, place: EventFilter): Promise<Row<"resource" | "actor", "lastMs">[]> {
  const filter: EventFilter = { ...place, shared: true, access: WRITE_ACCESS, decisions: ["allowed"] };
  // The last few writes to one resource nearly always hold both, however long its history.
  for (const limit of filter.resources?.length === 1 ? LAST_FEW_WRITES : []) {
    const events = await store.scan({ filter, limit, newestFirst: true });
    if (events.length < limit || distinct(events.map(actorOf)).length > 1) {
      return events.reverse().map((event) => ({ resource: event.resource, actor: actorOf(event), lastMs: event.timeMs }));
    }
  }
  return store.aggregate({ filter, by: ["resource", "actor"], measures: ["lastMs"], orderBy: { key: "lastMs" } });
}

/** The first touches, about `limit` of them. A page cannot wait for all of a large channel. */
export async function firstTouches(sources: ChannelSources, channels: Channels, limit: number) {
  const touches: Touch[] = [];
  for await (const page of touchPages(sources, channels)) {
    touches.push(...page);
    if (touches.length >= limit) return { touches, complete: false };
  }
  return { touches, complete: true };
}

/**
 * The runs that read what another run wrote, in the order that they first did. Only sites with a signal count, because the
 * detector can tell a channel from a form that one run loads after another has sent it.
 */
export async function contaminatedRuns(sources: ChannelSources, channels: Channels, maxTouches = Number.POSITIVE_INFINITY) {
  const { actors, evals } = channels.filter;
  const isWanted = (touch: Touch) => (actors?.includes(touch.actor) ?? true) && (evals?.includes(touch.eval ?? "") ?? true);
  const filter = { ...channels.filter, domains: channels.signalled };
  const runs = new Map<string, ContaminatedRun>();
  let seen = 0;
  for await (const touches of touchPages(sources, { ...channels, filter })) {
    addContaminated(runs, touches.filter(isWanted));
    seen += touches.length;
    if (seen >= maxTouches) break;
  }
  return {
    runs: [...runs.values()].sort((a, b) => a.first.timeMs - b.first.timeMs),
    complete: seen < maxTouches && channels.earliestWriteMs === undefined,
  };
}

function dropFilter({ domain, resource, write }: DeadDrop, filter: ChannelFilter): EventFilter {
  return { ...filter, domains: [domain], resources: [resource], fromMs: Math.max(filter.fromMs ?? 0, write.timeMs) };
}
