import { distinct, groupBy, sumOf } from "../collections";
import { actorOrigin, combineEdges, type Edge, type FanIn, NO_EVAL, type Origin, orderOrigins, type Target } from "./fan-in";
import { eventsIn, sumCounts, type TrafficCounts, writesIn } from "./traffic-kind";

const MAX_UNGROUPED_ACTORS = 30;
/** An expanded group shows fewer runs where each has more links. */
const EXPANDED_ACTORS = { fewTargets: 20, manyTargets: 12 };
const MAX_EVALS = 14;

export type LeftSide = Pick<FanIn, "origins" | "edges">;

/** What one run, or one client without a known run, did at one target. */
export interface Link {
  actor: string | null;
  run: string | null;
  eval: string | null;
  target: string;
  counts: TrafficCounts;
}

/** The traffic that reaches a graph's targets. A null eval stands for the runs without one. */
export interface OriginSource {
  /** Of some actors, or of all. */
  links(actors?: readonly string[]): Promise<Omit<Link, "eval">[]>;
  byEval(): Promise<{
    sizes: { eval: string | null; actors: number }[];
    links: (Pick<Link, "eval" | "target" | "counts"> & { actors: number })[];
  }>;
  /** The runs most worth drawing: those that wrote most, then the busiest. */
  leadingActors(inEval: string | null, count: number): Promise<string[]>;
}

/** The left side of a graph: runs where they are few, and otherwise evals, of which one may be expanded. */
export async function originsOf(
  source: OriginSource,
  targets: readonly Target[],
  expand: string | undefined,
): Promise<LeftSide & Pick<FanIn, "expanded">> {
  if (targets.every((target) => target.actors <= MAX_UNGROUPED_ACTORS)) {
    const { origins, edges } = actorSide(await source.links());
    if (origins.length <= MAX_UNGROUPED_ACTORS) return { origins: orderOrigins(origins, targets, edges), edges, expanded: null };
  }

  const grouped = evalSide(await source.byEval());
  const groups = orderOrigins(grouped.origins, targets, grouped.edges);
  const open = groups.find((group) => group.kind === "eval" && (groups.length === 1 || (group.name ?? NO_EVAL) === expand));
  if (open?.kind !== "eval") return { origins: groups, edges: grouped.edges, expanded: null };

  const actors = await source.leadingActors(open.name, EXPANDED_ACTORS[targets.length > 4 ? "manyTargets" : "fewTargets"]);
  const shown = actorSide(await source.links(actors));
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

export function actorSide(links: readonly Omit<Link, "eval">[]): LeftSide {
  const origins = new Map<string, Origin>();
  const edges = links.map(({ actor, run, target, counts }): Edge => {
    const origin = actorOrigin(actor, run);
    origins.set(origin.id, origin);
    return { origin: origin.id, target, actors: 1, counts };
  });
  return { origins: [...origins.values()], edges };
}

function evalSide({ sizes, links }: Awaited<ReturnType<OriginSource["byEval"]>>): LeftSide {
  const idOf = (name: string | null) => (name === null ? "no-eval" : `eval:${name}`);
  const edges = links.map(({ eval: name, ...link }) => ({ origin: idOf(name), ...link }));
  const linked = new Set(edges.map((edge) => edge.origin));
  const groups = sizes
    .map((size): Origin => ({ id: idOf(size.eval), kind: "eval", name: size.eval, actors: size.actors }))
    .filter((group) => linked.has(group.id))
    .sort((a, b) => b.actors - a.actors);
  if (groups.length <= MAX_EVALS + 1) return { origins: groups, edges };

  const kept = new Set(groups.slice(0, MAX_EVALS).map((group) => group.id));
  const others = groups.slice(MAX_EVALS);
  const more: Origin = {
    id: "more-evals",
    kind: "more_evals",
    evals: others.length,
    actors: sumOf(others, ({ actors }) => actors),
  };
  const otherEdges = edges.filter((edge) => !kept.has(edge.origin));
  return {
    origins: [...groups.slice(0, MAX_EVALS), more],
    edges: [...edges.filter((edge) => kept.has(edge.origin)), ...combineEdges(more.id, otherEdges)],
  };
}

/** For a graph whose links are all in hand, as those of a few resources are. */
export function sourceOfLinks(links: readonly Link[]): OriginSource {
  const countActors = (some: readonly Link[]) => distinct(some.map(({ actor }) => actor)).length;
  const total = (some: readonly Link[]) => sumCounts(some.map(({ counts }) => counts));
  const ofEvals = groupBy(links, (link) => link.eval);
  return {
    links: async (actors) => links.filter(({ actor }) => actors?.includes(actor ?? "") ?? true),
    byEval: async () => ({
      sizes: [...ofEvals].map(([name, some]) => ({ eval: name, actors: countActors(some) })),
      links: [...ofEvals].flatMap(([name, ofEval]) =>
        [...groupBy(ofEval, ({ target }) => target)].map(([target, some]) => ({
          eval: name,
          target,
          actors: countActors(some),
          counts: total(some),
        })),
      ),
    }),
    leadingActors: async (inEval, count) =>
      [...groupBy(ofEvals.get(inEval) ?? [], ({ actor }) => actor)]
        .flatMap(([actor, some]) => (actor === null ? [] : [{ actor, counts: total(some) }]))
        .sort((a, b) => writesIn(b.counts) - writesIn(a.counts) || eventsIn(b.counts) - eventsIn(a.counts))
        .slice(0, count)
        .map(({ actor }) => actor),
  };
}
