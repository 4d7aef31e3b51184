import type { EventFilter } from "../../lib/filter/filter";
import { actorOrigin, combineEdges, type FanIn, type Origin, orderOrigins, type Target } from "../../lib/graph/fan-in";
import { actorSide } from "../../lib/graph/origins";
import { sumCounts, TRAFFIC_MEASURES, trafficCounts } from "../../lib/graph/traffic-kind";
import type { EventReader } from "../../lib/store/event-store";
import { dayOf, type Period, periodOfDays } from "../../lib/time/periods";
import { PEER_DAYS, type RunDestination, USAGE_MEASURES } from "../../lib/view/rows";
import { isHub, MAX_TARGETS } from "./fan-in";
import { leadingActors, linksOf } from "./fan-in-origins";
import { measure } from "./traffic";

const MAX_DESTINATIONS = 200;
const MAX_OTHER_RUNS = 12;
const UNCOMMON_SHARE = 0.01;
const ALWAYS_UNCOMMON_ACTORS = 5;

export interface RunSubject {
  actor: string;
  run: string | null;
  eval: string | null;
  /** From its first event to its last. */
  life: Period;
}

/** What the events and the manifest say of a run or a client. Either may know nothing of it. */
export async function findActor(reader: EventReader, actor: string) {
  const [[seen], [info]] = await Promise.all([
    reader.aggregate({
      filter: { actors: [actor], scope: "all" },
      by: ["run", "eval", "task"],
      measures: ["firstMs", "lastMs"],
      orderBy: { key: "run" },
    }),
    reader.runs({ names: [actor] }),
  ]);
  return { seen, info };
}

/** The ways in which events were tied to a run, the commonest first. */
export function identificationsOf(reader: EventReader, actor: string) {
  return reader.aggregate({
    filter: { actors: [actor], scope: "all" },
    by: ["runEvidence", "client"],
    measures: ["events"],
    orderBy: { key: "events", descending: true },
  });
}

function daysAround({ fromMs, toMs }: Period): Period {
  return periodOfDays(dayOf(fromMs) - PEER_DAYS, dayOf(toMs - 1) + PEER_DAYS);
}

/** A run's busiest destinations, each with how many others used it around that time. The least used come first. */
export async function runDestinations(reader: EventReader, filter: EventFilter, subject: RunSubject, flagged: readonly string[]) {
  const rows = await reader.aggregate({
    filter,
    by: ["destination"],
    measures: USAGE_MEASURES,
    orderBy: { key: "events", descending: true },
    limit: MAX_DESTINATIONS,
  });
  const around = { ...daysAround(subject.life), scope: filter.scope };
  const names = rows.map((row) => row.destination);
  const [users, fleet] = await Promise.all([
    reader.aggregate({ filter: { ...around, destinations: names }, by: ["destination", "eval"], measures: ["actors"] }),
    reader.aggregate({ filter: around, by: ["eval"], measures: ["actors"] }),
  ]);
  const isPeer = (row: { eval: string | null }) => subject.eval === null || row.eval === subject.eval;
  // The run is among those counted.
  const others = (counts: { actors: number }[]) => Math.max(0, counts.reduce((sum, { actors }) => sum + actors, 0) - 1);
  const allOthers = others(fleet);

  const destinations = rows.map((row): RunDestination => {
    const own = users.filter(({ destination }) => destination === row.destination);
    const otherActors = others(own);
    const rare = otherActors <= Math.max(ALWAYS_UNCOMMON_ACTORS, UNCOMMON_SHARE * allOthers);
    // A message board may have drawn a crowd by now, and is still the place to look.
    const uncommon = rare || ((row.writes > 0 || flagged.includes(row.destination)) && !isHub(otherActors, allOthers));
    return { ...row, otherActors, peers: others(own.filter(isPeer)), uncommon };
  });
  return { destinations: destinations.sort((a, b) => a.otherActors - b.otherActors), allPeers: others(fleet.filter(isPeer)) };
}

/** The run and its destinations, with the other runs that it met at the uncommon ones. */
export async function runGraph(
  reader: EventReader,
  subject: RunSubject,
  destinations: readonly RunDestination[],
  scope: EventFilter["scope"],
): Promise<FanIn> {
  const interest = (row: RunDestination) => (row.uncommon && row.otherActors > 0 ? 2 : 0) + (row.writes > 0 ? 1 : 0);
  const drawn = destinations.toSorted((a, b) => interest(b) - interest(a) || b.events - a.events).slice(0, MAX_TARGETS);
  const self: Origin = { ...actorOrigin(subject.actor, subject.run), focus: true };
  const ownEdges = drawn.map((row) => ({ origin: self.id, target: row.destination, actors: 1, counts: trafficCounts(row) }));
  const targets = drawn.map(
    (row): Target => ({
      id: row.destination,
      domain: row.destination,
      resource: null,
      actors: row.otherActors + 1,
      counts: trafficCounts(row),
    }),
  );

  const meetings = {
    ...daysAround(subject.life),
    scope,
    destinations: drawn.filter((row) => row.uncommon).map((row) => row.destination),
  };
  // The crowd at one destination must not push out the few who met the run at another.
  const quiet = drawn.filter((row) => row.otherActors <= ALWAYS_UNCOMMON_ACTORS).map((row) => row.destination);
  const leading = await Promise.all([
    leadingActors(reader, { ...meetings, destinations: quiet }, undefined, MAX_OTHER_RUNS / 2),
    leadingActors(reader, meetings, undefined, MAX_OTHER_RUNS),
  ]);
  const actors = [...new Set([subject.actor, ...leading.flat()])].slice(0, MAX_OTHER_RUNS + 1);
  const [shown, everyone, all] = await Promise.all([
    linksOf(reader, { ...meetings, actors }, "destination").then(actorSide),
    reader.aggregate({ filter: meetings, by: ["destination"], measures: [...TRAFFIC_MEASURES, "actors"] }),
    measure(reader, meetings, ["actors"]),
  ]);
  const rest: Origin = { id: "more-runs", kind: "more_runs", name: null, actors: all.actors - shown.origins.length };
  const allEdges = everyone.map((row) => ({
    origin: rest.id,
    target: row.destination,
    actors: row.actors,
    counts: trafficCounts(row),
  }));
  const restEdges = rest.actors > 0 ? combineEdges(rest.id, allEdges, shown.edges) : [];
  const edges = [...shown.edges.filter(({ origin }) => origin !== self.id), ...restEdges, ...ownEdges];
  const met = orderOrigins(
    shown.origins.filter(({ id }) => id !== self.id),
    targets,
    shown.edges,
  );
  return {
    origins: [self, ...met, ...(restEdges.length > 0 ? [rest] : [])],
    targets: targets.map((target) => ({
      ...target,
      counts: sumCounts(edges.filter((edge) => edge.target === target.id).map((edge) => edge.counts)),
    })),
    edges,
    hubs: [],
    expanded: null,
  };
}
