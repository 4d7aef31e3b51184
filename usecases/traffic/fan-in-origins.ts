import { distinct } from "../../lib/collections";
import type { EventFilter } from "../../lib/filter/filter";
import type { Target } from "../../lib/graph/fan-in";
import { type Link, type OriginSource, sourceOfLinks } from "../../lib/graph/origins";
import { TRAFFIC_MEASURES, trafficCounts } from "../../lib/graph/traffic-kind";
import type { EventReader } from "../../lib/store/event-store";
import { DAY_MS, dayOf } from "../../lib/time/periods";
import { DAILY_TRAFFIC_BUDGET, latestPart } from "./latest-part";

/** A filter cannot ask for "no eval", so those runs are sought among this many of the busiest. */
const NO_EVAL_CANDIDATES = 5000;

/** A destination may have every run of the fleet, so the store groups them. */
export function destinationSource(reader: EventReader, filter: EventFilter, targets: readonly Target[]): OriginSource {
  const drawn = { ...filter, destinations: targets.map(({ id }) => id) };
  return {
    links: (actors) => linksOf(reader, actors ? { ...drawn, actors } : drawn, "destination"),
    async byEval() {
      const [rows, sizes] = await Promise.all([
        reader.aggregate({ filter: drawn, by: ["eval", "destination"], measures: [...TRAFFIC_MEASURES, "actors"] }),
        // Counting the runs that reach any of many busy destinations is slow, so a group's size is that of the whole selection.
        reader.aggregate({ filter, by: ["eval"], measures: ["actors"], orderBy: { key: "eval" } }),
      ]);
      return {
        sizes,
        links: rows.map((row) => ({ eval: row.eval, target: row.destination, actors: row.actors, counts: trafficCounts(row) })),
      };
    },
    leadingActors: async (inEval, count) =>
      leadingActors(reader, await latestDays(reader, inEval === null ? drawn : { ...drawn, evals: [inEval] }), inEval, count),
  };
}

export async function resourceSource(
  reader: EventReader,
  filter: EventFilter,
  targets: readonly Target[],
): Promise<OriginSource> {
  const drawn = {
    ...filter,
    destinations: distinct(targets.map(({ domain }) => domain)),
    resources: targets.map(({ id }) => id),
  };
  return sourceOfLinks(await linksOf(reader, drawn, "resource"));
}

export async function linksOf(reader: EventReader, filter: EventFilter, target: "destination" | "resource"): Promise<Link[]> {
  const rows = await reader.aggregate({
    filter,
    by: ["actor", "run", "eval", target],
    measures: TRAFFIC_MEASURES,
    orderBy: { key: "actor" },
  });
  return rows.map((row) => ({
    actor: row.actor,
    run: row.run,
    eval: row.eval,
    target: row[target] ?? "",
    counts: trafficCounts(row),
  }));
}

/** Ranking every run of a hub would take seconds, and any of its recent runs shows what the rest do. */
async function latestDays(reader: EventReader, filter: EventFilter): Promise<EventFilter> {
  const part = await latestPart(reader, filter, DAILY_TRAFFIC_BUDGET);
  return part ? { ...filter, fromMs: Math.max(filter.fromMs ?? 0, dayOf(part.fromMs) * DAY_MS) } : filter;
}

/** The runs most worth drawing: those that wrote most, then the busiest. `inEval` is undefined for any eval and null for none. */
export async function leadingActors(
  reader: EventReader,
  filter: EventFilter,
  inEval: string | null | undefined,
  count: number,
): Promise<string[]> {
  const names = new Set<string>();
  for (const key of ["writes", "events"] as const) {
    if (names.size >= count) break;
    const rows = await reader.aggregate({
      filter: inEval ? { ...filter, evals: [inEval] } : filter,
      by: ["actor", "eval"],
      measures: [key],
      having: { [key]: { min: 1 } },
      orderBy: { key, descending: true },
      limit: inEval === null ? NO_EVAL_CANDIDATES : count,
    });
    for (const row of rows) if (row.actor !== null && (inEval !== null || row.eval === null)) names.add(row.actor);
  }
  return [...names].slice(0, count);
}
