import { leadingResources, sumSharedResources, sumUses } from "../../db/channels/shared-resources";
import type { Workspace } from "../../db/workspace";
import { type EventFilter, namedSites } from "../../lib/filter/filter";
import type { FanIn, Target } from "../../lib/graph/fan-in";
import { type OriginSource, originsOf, sourceOfLinks } from "../../lib/graph/origins";
import { sumCounts, TRAFFIC_MEASURES, trafficCounts } from "../../lib/graph/traffic-kind";
import type { EventReader } from "../../lib/store/event-store";
import { channelQueryOf } from "../channels/queries";
import { destinationSource, resourceSource } from "./fan-in-origins";
import { measure } from "./traffic";

export const MAX_TARGETS = 12;
/** The stored channels know periods, runs and evals. Other filters choose among this many of their resources. */
const SHARED_CANDIDATES = 100;
const MAX_PINNED = 6;
const MAX_HUBS = 50;
const HUB_SHARE = 0.5;
/** Among fewer runs than this, all of them meeting at one place is the very thing to see. */
const MIN_ACTORS_FOR_HUBS = 20;

export interface FanInOptions {
  /** Resources are those of the filter's domains, or without any, the shared ones of all domains. */
  level?: "domains" | "resources";
  /** The page's `expand` parameter. */
  expand?: string;
  showHubs?: boolean;
  /** Only destinations that were written to. */
  written?: boolean;
  /** Domains that come first and are never folded away, such as those with an open alert. */
  pinned?: readonly string[];
}

/** The destinations on which most runs converge, and who those runs are. */
export async function fanInOf(workspace: Workspace, filter: EventFilter, options: FanInOptions = {}): Promise<FanIn> {
  const { store } = workspace;
  if (options.level !== "resources") {
    const { targets, hubs } = await domainTargets(store, filter, options);
    return graphOf(targets, () => destinationSource(store, filter, targets), options, hubs);
  }
  const shared = sumSharedResources(workspace.db, channelQueryOf(filter))
    .slice(0, SHARED_CANDIDATES)
    .map(({ resource }) => resource);
  const selection: EventFilter = namedSites(filter) ? filter : { ...filter, resources: shared, written: true };
  const targets = await resourceTargets(store, selection, shared);
  return graphOf(targets, () => resourceSource(store, selection, targets), options);
}

/** The same for some shared resources over all their history. It reads no event, and so outlives retention. */
export function channelFanIn({ db }: Workspace, ids: readonly number[], options: Pick<FanInOptions, "expand">): Promise<FanIn> {
  const leading = leadingResources(db, { ids }, MAX_TARGETS);
  const links = sumUses(db, { ids: leading.map(({ id }) => id) }).map(({ resource, actor, isRun, ...use }) => {
    const counts = trafficCounts({ ...use, opaque: 0, lookups: 0, denied: 0 });
    return { actor, run: isRun ? actor : null, eval: use.eval, target: resource, counts };
  });
  const targets = leading.map(({ resource, destination, actors }): Target => {
    const counts = sumCounts(links.filter(({ target }) => target === resource).map((link) => link.counts));
    return { id: resource, domain: destination, resource, actors, counts };
  });
  return graphOf(targets, () => sourceOfLinks(links), options);
}

async function graphOf(
  targets: Target[],
  source: () => OriginSource | Promise<OriginSource>,
  { expand }: FanInOptions,
  hubs: FanIn["hubs"] = [],
): Promise<FanIn> {
  if (targets.length === 0) return { origins: [], targets, edges: [], hubs, expanded: null };
  return { targets, hubs, ...(await originsOf(await source(), targets, expand)) };
}

export function isHub(actors: number, allActors: number): boolean {
  return allActors >= MIN_ACTORS_FOR_HUBS && actors >= HUB_SHARE * allActors;
}

async function domainTargets(reader: EventReader, filter: EventFilter, { showHubs, written, pinned = [] }: FanInOptions) {
  const rank = (among: EventFilter, limit: number) =>
    reader.aggregate({
      filter: among,
      by: ["destination"],
      measures: [...TRAFFIC_MEASURES, "actors"],
      having: written ? { writes: { min: 1 } } : undefined,
      orderBy: { key: "actors", descending: true },
      limit,
    });
  const [busiest, first, all] = await Promise.all([
    rank(filter, MAX_TARGETS + MAX_HUBS),
    namedSites(filter) || pinned.length === 0 ? [] : rank({ ...filter, destinations: pinned }, MAX_PINNED),
    namedSites(filter) || showHubs ? { actors: 0 } : measure(reader, filter, ["actors"]),
  ]);
  const others = busiest.filter((row) => !first.some(({ destination }) => destination === row.destination));
  const targets = [...first, ...others.filter((row) => !isHub(row.actors, all.actors))].slice(0, MAX_TARGETS).map(
    (row): Target => ({
      id: row.destination,
      domain: row.destination,
      resource: null,
      actors: row.actors,
      counts: trafficCounts(row),
    }),
  );
  return {
    targets,
    hubs: others
      .filter((row) => isHub(row.actors, all.actors))
      .map(({ destination, actors }) => ({ domain: destination, actors })),
  };
}

/** Shared resources come first, since a page that one run wrote and another read matters more than a popular one. */
async function resourceTargets(reader: EventReader, filter: EventFilter, shared: readonly string[]): Promise<Target[]> {
  const rank = async (among: EventFilter) => {
    const rows = await reader.aggregate({
      filter: among,
      by: ["destination", "resource"],
      measures: [...TRAFFIC_MEASURES, "actors"],
      orderBy: { key: "actors", descending: true },
      // Each domain's tunnels make one row without a resource.
      limit: MAX_TARGETS + (namedSites(filter)?.length ?? 0),
    });
    return rows.flatMap(({ destination: domain, resource, actors, ...row }): Target[] =>
      resource === null ? [] : [{ id: resource, domain, resource, actors, counts: trafficCounts(row) }],
    );
  };
  const first = shared.length > 0 ? await rank({ ...filter, resources: shared }) : [];
  const others = first.length < MAX_TARGETS && !filter.written ? await rank(filter) : [];
  return [...first, ...others.filter((target) => !shared.includes(target.id))].slice(0, MAX_TARGETS);
}
