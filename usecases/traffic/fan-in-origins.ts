import type { EventFilter } from "../../lib/filter/filter";
import {
  actorOrigin,
  combineEdges,
  type Edge,
  type FanIn,
  NO_EVAL,
  type Origin,
  orderOrigins,
  type Target,
} from "../../lib/graph/fan-in";
import { TRAFFIC_MEASURES, trafficCounts } from "../../lib/graph/traffic-kind";
import type { EventReader } from "../../lib/store/event-store";
import { DAY_MS, dayOf } from "../../lib/time/periods";
import { holdingEvents } from "./holding-reader";
import { latestPart, VISIT_EVENT_BUDGET } from "./latest-part";

const MAX_UNGROUPED_ACTORS = 30;
/** An expanded group shows fewer runs where each has more links. */
const EXPANDED_ACTORS = { fewTargets: 20, manyTargets: 12 };
const MAX_EVALS = 14;
/** A filter cannot ask for "no eval", so those runs are sought among this many of the busiest. */
const NO_EVAL_CANDIDATES = 5000;

export type TargetDimension = "destination" | "resource";
type LeftSide = Pick<FanIn, "origins" | "edges">;

/** The left side of a graph: runs where they are few, and otherwise evals, of which one may be expanded. */
export async function originsOf(
  store: EventReader,
  filter: EventFilter,
  targets: readonly Target[],
  expand: string | undefined,
): Promise<LeftSide & Pick<FanIn, "expanded">> {
  const dimension = targets.some((target) => target.resource !== null) ? "resource" : "destination";
  const resources = targets.map((target) => target.id);
  const drawn = {
    ...filter,
    destinations: [...new Set(targets.map((target) => target.domain))],
    ...(dimension === "resource" && { resources }),
  };
  const reader = dimension === "resource" ? holdingEvents(store, { ...drawn, resources }) : store;
  if (targets.every((target) => target.actors <= MAX_UNGROUPED_ACTORS)) {
    const { origins, edges } = await actorEdges(reader, drawn, dimension);
    if (origins.length <= MAX_UNGROUPED_ACTORS) return { origins: orderOrigins(origins, targets, edges), edges, expanded: null };
  }

  // Counting the runs that reach any of many busy domains is slow, so there a group's size is that of the whole selection.
  const grouped = await evalEdges(reader, drawn, dimension, dimension === "resource" ? drawn : filter);
  const groups = orderOrigins(grouped.origins, targets, grouped.edges);
  const open = groups.find((group) => group.kind === "eval" && (groups.length === 1 || (group.name ?? NO_EVAL) === expand));
  if (open?.kind !== "eval") return { origins: groups, edges: grouped.edges, expanded: null };

  const members = open.name === null ? drawn : { ...drawn, evals: [open.name] };
  const among = dimension === "destination" ? await latestDays(reader, members) : members;
  const actors = await leadingActors(
    reader,
    among,
    open.name,
    EXPANDED_ACTORS[targets.length > 4 ? "manyTargets" : "fewTargets"],
  );
  const shown = await actorEdges(reader, { ...drawn, actors }, dimension);
  const rest: Origin = { id: "more-runs", kind: "more_runs", name: open.name, actors: open.actors - shown.origins.length };
  const restEdges = combineEdges(
    rest.id,
    grouped.edges.filter((edge) => edge.origin === open.id),
    shown.edges,
  );
  const inPlace = [...orderOrigins(shown.origins, targets, shown.edges), ...(restEdges.length > 0 ? [rest] : [])];
  return {
    origins: groups.flatMap((group) => (group === open ? inPlace : [group])),
    edges: [...grouped.edges.filter((edge) => edge.origin !== open.id), ...shown.edges, ...restEdges],
    expanded: groups.length > 1 ? (open.name ?? NO_EVAL) : null,
  };
}

/** Ranking every run of a hub would take seconds, and any of its recent runs shows what the rest do. */
async function latestDays(reader: EventReader, filter: EventFilter): Promise<EventFilter> {
  const part = await latestPart(reader, filter, VISIT_EVENT_BUDGET);
  return part ? { ...filter, fromMs: Math.max(filter.fromMs ?? 0, dayOf(part.fromMs) * DAY_MS) } : filter;
}

export async function actorEdges(reader: EventReader, filter: EventFilter, dimension: TargetDimension): Promise<LeftSide> {
  const rows = await reader.aggregate({
    filter,
    by: ["actor", "run", dimension],
    measures: TRAFFIC_MEASURES,
    orderBy: { key: "actor" },
  });
  const origins = new Map<string, Origin>();
  const edges = rows.map((row): Edge => {
    const origin = actorOrigin(row.actor, row.run);
    origins.set(origin.id, origin);
    return { origin: origin.id, target: row[dimension] ?? "", actors: 1, counts: trafficCounts(row) };
  });
  return { origins: [...origins.values()], edges };
}

async function evalEdges(
  reader: EventReader,
  filter: EventFilter,
  dimension: TargetDimension,
  sizedBy: EventFilter,
): Promise<LeftSide> {
  const [rows, sizes] = await Promise.all([
    reader.aggregate({ filter, by: ["eval", dimension], measures: [...TRAFFIC_MEASURES, "actors"] }),
    reader.aggregate({ filter: sizedBy, by: ["eval"], measures: ["actors"], orderBy: { key: "actors", descending: true } }),
  ]);
  const idOf = (name: string | null) => (name === null ? "no-eval" : `eval:${name}`);
  const edges = rows.map((row) => ({
    origin: idOf(row.eval),
    target: row[dimension] ?? "",
    actors: row.actors,
    counts: trafficCounts(row),
  }));
  const linked = new Set(edges.map((edge) => edge.origin));
  const groups = sizes
    .map((size): Origin => ({ id: idOf(size.eval), kind: "eval", name: size.eval, actors: size.actors }))
    .filter((group) => linked.has(group.id));
  if (groups.length <= MAX_EVALS + 1) return { origins: groups, edges };

  const kept = new Set(groups.slice(0, MAX_EVALS).map((group) => group.id));
  const others = groups.slice(MAX_EVALS);
  const actors = others.reduce((sum, group) => sum + group.actors, 0);
  const otherEdges = edges.filter((edge) => !kept.has(edge.origin));
  return {
    origins: [...groups.slice(0, MAX_EVALS), { id: "more-evals", kind: "more_evals", evals: others.length, actors }],
    edges: [...edges.filter((edge) => kept.has(edge.origin)), ...combineEdges("more-evals", otherEdges)],
  };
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
