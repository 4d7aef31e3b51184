import { type EventFilter, namedSites } from "../../lib/filter/filter";
import type { FanIn, Target } from "../../lib/graph/fan-in";
import { TRAFFIC_MEASURES, trafficCounts } from "../../lib/graph/traffic-kind";
import type { EventReader } from "../../lib/store/event-store";
import { originsOf } from "./fan-in-origins";
import { measure } from "./traffic";

export const MAX_TARGETS = 12;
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
export async function fanInOf(reader: EventReader, filter: EventFilter, options: FanInOptions = {}): Promise<FanIn> {
  const byResource = options.level === "resources";
  const selection: EventFilter = byResource && !namedSites(filter) ? { ...filter, shared: true } : filter;
  const { targets, hubs } = byResource
    ? { targets: await resourceTargets(reader, selection), hubs: [] }
    : await domainTargets(reader, selection, options);
  if (targets.length === 0) return { origins: [], targets, edges: [], hubs, expanded: null };
  return { targets, hubs, ...(await originsOf(reader, selection, targets, options.expand)) };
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
async function resourceTargets(reader: EventReader, filter: EventFilter): Promise<Target[]> {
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
  if (filter.shared) return (await rank(filter)).slice(0, MAX_TARGETS);
  const shared = (await rank({ ...filter, shared: true })).map((target) => target.id);
  // `shared` leaves out what happened before the first write, and the graph shows that too.
  const first = shared.length > 0 ? await rank({ ...filter, resources: shared }) : [];
  const others = first.length < MAX_TARGETS ? await rank(filter) : [];
  return [...first, ...others.filter((target) => !shared.includes(target.id))].slice(0, MAX_TARGETS);
}
