import { distinct, groupBy, sumOf } from "../collections";
import { actorOf, type StoredEvent } from "../event/event";
import { DAY_MS, HOUR_MS } from "../time/periods";
import { COUNT_LIST, type CountName, FOLD_LIST, type Fold, type FoldName, isOfKind } from "./measures";
import type { AggregateQuery, Dimension, Dimensions, Measure, Row } from "./query";

type Events = readonly StoredEvent[];
type Cell = Dimensions[Dimension];

interface Group {
  /** The values of its dimensions. */
  cells: Cell[];
  members: Events;
}

const countDistinct = (keyOf: (event: StoredEvent) => string | null) => (events: Events) => distinct(events.map(keyOf)).length;

function foldOf({ fold, of, where }: Fold): (events: Events) => number | null {
  return (events) => {
    const values = events.filter((event) => isOfKind(event, where)).map((event) => event[of]);
    const known = values.filter((value) => value !== null);
    if (fold === "unknown") return values.length - known.length;
    if (fold === "sum") return known.length > 0 ? sumOf(known, (value) => value) : null;
    return known.at(fold === "first" ? 0 : -1) ?? null;
  };
}

type Measuring<Name extends Measure> = Record<Name, (events: Events) => number | null>;

const MEASURES: Measuring<Measure> = {
  ...(Object.fromEntries(
    COUNT_LIST.map(({ name, where }) => [name, (events: Events) => sumOf(events, (event) => Number(isOfKind(event, where)))]),
  ) as Record<CountName, (events: Events) => number>),
  ...(Object.fromEntries(FOLD_LIST.map((fold) => [fold.name, foldOf(fold)])) as Measuring<FoldName>),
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
