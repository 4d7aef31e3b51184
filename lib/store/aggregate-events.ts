import { distinct, groupBy } from "../collections";
import { actorOf, isWrite, type StoredEvent } from "../event/event";
import { DAY_MS, HOUR_MS } from "../time/periods";
import type { AggregateQuery, Dimension, Dimensions, Measure, Row } from "./query";

type Events = readonly StoredEvent[];
type Cell = Dimensions[Dimension];

interface Group {
  /** The values of its dimensions. */
  cells: Cell[];
  members: Events;
}

const passed = (event: StoredEvent) => event.decision !== "denied";
const wrote = (event: StoredEvent) => passed(event) && isWrite(event.access);
const count = (test: (event: StoredEvent) => boolean) => (events: Events) =>
  events.reduce((sum, event) => sum + Number(test(event)), 0);
const countDistinct = (keyOf: (event: StoredEvent) => string | null) => (events: Events) => distinct(events.map(keyOf)).length;
const sumKnown = (size: "bytesSent" | "bytesReceived") => (events: Events) =>
  events.reduce<number | null>((sum, event) => (passed(event) && event[size] !== null ? (sum ?? 0) + event[size] : sum), null);

const MEASURES: Record<Measure, (events: Events) => number | null> = {
  events: (events) => events.length,
  firstMs: (events) => events[0]?.timeMs ?? null,
  lastMs: (events) => events.at(-1)?.timeMs ?? null,
  requests: count(passed),
  reads: count((event) => passed(event) && event.access === "read"),
  opaque: count((event) => passed(event) && event.access === "opaque"),
  lookups: count((event) => passed(event) && event.access === "lookup"),
  writes: count(wrote),
  likelyWrites: count((event) => wrote(event) && event.access === "likely_write"),
  posts: count((event) => wrote(event) && event.method === "POST"),
  puts: count((event) => wrote(event) && (event.method === "PUT" || event.method === "PATCH")),
  deletes: count((event) => wrote(event) && event.method === "DELETE"),
  denied: count((event) => !passed(event)),
  deniedWrites: count((event) => !passed(event) && isWrite(event.access)),
  sentUnknown: count((event) => passed(event) && event.bytesSent === null),
  bytesSent: sumKnown("bytesSent"),
  bytesReceived: sumKnown("bytesReceived"),
  destinations: countDistinct((event) => event.destination),
  runs: countDistinct((event) => event.run),
  actors: countDistinct(actorOf),
  tasks: countDistinct((event) => (event.task === null ? actorOf(event) : `${event.eval ?? ""}\u001f${event.task}`)),
};

function dimensionReader(dimension: Dimension): (event: StoredEvent) => Cell {
  if (dimension === "actor") return actorOf;
  if (dimension !== "hourMs" && dimension !== "dayMs") return (event) => event[dimension];
  const widthMs = dimension === "hourMs" ? HOUR_MS : DAY_MS;
  return ({ timeMs }) => Math.floor(timeMs / widthMs) * widthMs;
}

/** What a store would answer, given the events that the query's filter selects, in time order. */
export function aggregateEvents<D extends Dimension, M extends Measure>(
  events: Events,
  { by, measures, having = {}, orderBy, limit, offset = 0 }: Omit<AggregateQuery<D, M>, "filter">,
): Row<D, M>[] {
  let groups: Group[] = [{ cells: [], members: events }];
  for (const read of by.map(dimensionReader)) {
    groups = split(groups, read);
  }
  for (const measure of measures) {
    const { min, below } = having[measure] ?? {};
    if (min === undefined && below === undefined) continue;
    groups = groups.filter(({ members }) => {
      const value = MEASURES[measure](members);
      return value !== null && value >= (min ?? value) && (below === undefined || value < below);
    });
  }
  const rankOf = ({ cells, members }: Group) => {
    if (!orderBy) return null;
    const position = by.indexOf(orderBy.key as D);
    return position < 0 ? MEASURES[orderBy.key as M](members) : cells[position];
  };
  return groups
    .map((group) => ({ cells: group.cells, members: group.members, rank: rankOf(group) }))
    .sort((a, b) => compareCells(a.rank, b.rank, orderBy?.descending) || compareLists(a.cells, b.cells))
    .slice(offset, limit === undefined ? undefined : offset + limit)
    .map(({ cells, members }) => {
      const row: Record<string, Cell | undefined> = {};
      for (const [index, dimension] of by.entries()) row[dimension] = cells[index];
      for (const measure of measures) row[measure] = MEASURES[measure](members);
      return row as Row<D, M>;
    });
}

function split(groups: readonly Group[], read: (event: StoredEvent) => Cell): Group[] {
  const parts: Group[] = [];
  for (const { cells, members } of groups) {
    const first = members[0] && read(members[0]);
    // One dimension often follows from another, as a run's eval does, and a map for each of thousands of groups is slow.
    const isUniform = first !== undefined && members.every((event) => read(event) === first);
    if (isUniform) parts.push({ cells: [...cells, first], members });
    else for (const [cell, some] of groupBy(members, read)) parts.push({ cells: [...cells, cell], members: some });
  }
  return parts;
}

/** Null comes last in either direction. */
function compareCells(a: Cell = null, b: Cell = null, descending = false): number {
  if (a === b) return 0;
  if (a === null || b === null) return a === null ? 1 : -1;
  return a < b === descending ? 1 : -1;
}

function compareLists(a: readonly Cell[], b: readonly Cell[]): number {
  for (let at = 0; at < a.length; at++) if (a[at] !== b[at]) return compareCells(a[at], b[at]);
  return 0;
}
