import type { EventFilter } from "../../lib/filter/filter";
import type { Dimension, Measure } from "../../lib/store/query";
import { DAY_MS, HOUR_MS } from "../../lib/time/periods";
import {
  actorIds,
  anyOfCondition,
  dayRange,
  destinationConditions,
  destinationTotalsOf,
  kindIds,
  MAX_SCOPE,
  onDays,
  partyConditions,
  periodOf,
  writtenDestinationConditions,
} from "./conditions";
import type { Connection } from "./connection";
import {
  EVENT_JOINS,
  eventConditions,
  eventsWithin,
  indexedEvents,
  isIndexed,
  isOnWritten,
  PARTY_JOINS,
  RESOURCE,
  resourceOf,
  stretchesByDay,
  writtenTouches,
} from "./event-rows";
import { ACTOR_COUNTS, KINDS_COUNTED, type KindCount, measuresByKind, ROLLUP_MEASURES, TOTALS_MEASURES } from "./measures";
import { allOf, type Bindings, type Rows } from "./statement";

export interface Question {
  filter: EventFilter;
  by: readonly Dimension[];
  /** Only the events that this measure counts bear on the answer, so a table may skip the others. */
  only?: KindCount;
}

/** The aggregates that a table `t` can answer. */
export interface Coverage {
  /** Its rows' width in time, to which a filter's bounds must be aligned. */
  grainMs: number;
  filters: readonly (keyof EventFilter)[] | "all";
  /** `destination`, `domain` and `actor` give ids. */
  dimensions: Partial<Record<Dimension, string>>;
  measures(question: Question): Partial<Record<Measure, string>>;
  /** Rules out questions that its filters and dimensions seem to allow. */
  declines?(connection: Connection, question: Question): boolean;
}

/** A table that SQLite itself can group. */
export interface Table extends Coverage {
  /** Columns that group as a dimension does, but cost less: one in the key spares SQLite a sort. */
  groupKeys?(filter: EventFilter): Partial<Record<Dimension, string>>;
  joins: Record<string, string>;
  select(connection: Connection, question: Question, bind: Bindings): Rows;
  /** Sums of daily distinct counts that must lose what `repeat_visits` shows them to count twice. */
  overcounts?: readonly Measure[];
}

export const KIND_FILTERS = ["sources", "layers", "access", "decisions", "methods"] as const;
export const DESTINATION_FILTERS = [
  "destinations",
  "excludeDestinations",
  "destinationsAbsent",
  "destinationsPresent",
  "destinationsUnwritten",
] as const;
export const ACTOR_JOIN = { a: "actors a ON a.id = t.actor_id" };
const KIND_JOIN = { k: "kinds k ON k.id = t.kind_id" };

export const KIND_DIMENSIONS = {
  source: "k.source",
  layer: "k.layer",
  method: "k.method",
  access: "k.access",
  decision: "k.decision",
  blindSpot: "k.blind_spot",
  runEvidence: "k.run_evidence",
  internal: "k.internal",
  seenByProxy: "k.scope = 2",
};
export const RUN_DIMENSIONS = { run: "a.run", task: "a.task", eval: "a.eval" };
const PARTY_DIMENSIONS = {
  ...RUN_DIMENSIONS,
  actor: "s.actor_id",
  client: "s.client",
  domain: "p.domain_id",
  host: "p.host",
  destIp: "p.dest_ip",
  port: "p.port",
};
export const DAY = `t.day * ${DAY_MS}`;

const isEgress = (filter: EventFilter) => (filter.scope ?? "egress") === "egress";
const inScope = (filter: EventFilter) => `t.scope <= ${MAX_SCOPE[filter.scope ?? "egress"]}`;

export function isDaily({ filter, by }: Question): boolean {
  const [first, last] = dayRange(filter);
  return by.includes("dayMs") || first === last;
}

const hours: Table = {
  grainMs: HOUR_MS,
  filters: [...KIND_FILTERS, "evals"],
  dimensions: { ...KIND_DIMENSIONS, hourMs: `t.hour * ${HOUR_MS}`, dayMs: `t.hour / 24 * ${DAY_MS}`, eval: "nullif(t.eval, '')" },
  measures: () => ROLLUP_MEASURES,
  joins: KIND_JOIN,
  select(_connection, { filter }, bind) {
    const { fromMs, toMs } = periodOf(filter);
    const where = allOf([
      `t.hour >= ${bind.value(fromMs / HOUR_MS)} AND t.hour < ${bind.value(toMs / HOUR_MS)}`,
      `+t.kind_id IN ${kindIds(filter, bind)}`,
      filter.evals && `t.eval IN ${bind.list(filter.evals)}`,
    ]);
    return { from: "hours t", where };
  },
};

const actorTotals: Table = {
  grainMs: DAY_MS,
  filters: ["actors", "evals", "unattributed"],
  dimensions: { ...RUN_DIMENSIONS, dayMs: DAY, actor: "t.actor_id" },
  measures: ({ filter, by }) => ({
    ...TOTALS_MEASURES,
    ...ACTOR_COUNTS,
    ...(isEgress(filter) &&
      (by.includes("actor") || filter.actors?.length === 1) && { destinations: "coalesce(sum(t.destinations), 0)" }),
  }),
  overcounts: ["destinations"],
  joins: ACTOR_JOIN,
  select: (_connection, { filter }, bind) => ({
    from: "actor_totals t",
    where: allOf([onDays(filter, bind), inScope(filter), ...actorConditions(filter, bind)]),
  }),
};

export function actorConditions(filter: EventFilter, bind: Bindings): (string | undefined)[] {
  return [
    filter.actors && `t.actor_id IN ${actorIds(filter.actors, bind)}`,
    filter.evals && `a.eval IN ${bind.list(filter.evals)}`,
    filter.unattributed && "a.run IS NULL",
  ];
}

/** The counts that many rows of totals lack. */
const SPARSE_COLUMNS: Partial<Record<KindCount, string>> = {
  denied: "t.denied",
  reads: "t.reads",
  writes: "t.writes",
  likelyWrites: "t.likely_writes",
  opaque: "t.opaque",
  lookups: "t.lookups",
  deniedWrites: "t.denied_writes",
};

const destinationTotals: Table = {
  grainMs: DAY_MS,
  filters: [...DESTINATION_FILTERS, "evals"],
  dimensions: { dayMs: DAY, destination: "t.destination_id", eval: "nullif(t.eval, '')" },
  // Egress is one scope, so naming it changes no group, and shows SQLite that the rows are in order.
  groupKeys: (filter) => ({ eval: isEgress(filter) ? "t.scope, t.eval" : "t.eval" }),
  measures(question) {
    const { filter, by } = question;
    const isPerDestination = isEgress(filter) && (by.includes("destination") || filter.destinations?.length === 1);
    return {
      ...TOTALS_MEASURES,
      destinations: "count(DISTINCT t.destination_id)",
      ...(isPerDestination && { runs: "coalesce(sum(t.runs), 0)", actors: "coalesce(sum(t.actors), 0)" }),
      ...(isPerDestination && isDaily(question) && { tasks: "coalesce(sum(t.tasks), 0)" }),
    };
  },
  overcounts: ["runs", "actors"],
  joins: {},
  select: (connection, { filter, by, only }, bind) => ({
    from: destinationTotalsOf(connection, filter, by.includes("dayMs"), bind),
    where: allOf([
      only && SPARSE_COLUMNS[only] && `${SPARSE_COLUMNS[only]} > 0`,
      inScope(filter),
      ...(only === "writes"
        ? writtenDestinationConditions(connection, filter, bind)
        : destinationConditions(connection, filter, "t.destination_id", bind)),
      filter.evals && `t.eval IN ${bind.list(filter.evals)}`,
    ]),
  }),
};

export const visits: Table = {
  grainMs: DAY_MS,
  filters: [...KIND_FILTERS, ...DESTINATION_FILTERS, "domains", "hosts", "actors", "clients", "evals", "unattributed", "anyOf"],
  dimensions: { ...KIND_DIMENSIONS, ...PARTY_DIMENSIONS, dayMs: DAY, destination: "t.destination_id" },
  measures: () => ({ ...ROLLUP_MEASURES, ...ACTOR_COUNTS, destinations: "count(DISTINCT t.destination_id)" }),
  joins: { ...KIND_JOIN, ...PARTY_JOINS },
  select(connection, { filter, only }, bind) {
    const [first, last] = dayRange(filter);
    const days = filter.actors
      ? `t.day IN (SELECT day FROM (
          SELECT day FROM actor_totals WHERE actor_id IN ${actorIds(filter.actors, bind)} UNION SELECT day FROM days WHERE unsettled
        ) WHERE day BETWEEN ${bind.value(first)} AND ${bind.value(last)})`
      : onDays(filter, bind);
    const where = allOf([
      days,
      ...destinationConditions(connection, filter, "t.destination_id", bind),
      ...partyConditions(filter, bind),
      `+t.kind_id IN ${kindIds(filter, bind, only && KINDS_COUNTED[only])}`,
      anyOfCondition(filter, bind, ({ fromMs, toMs }) => [
        fromMs !== undefined && `${DAY} >= ${bind.value(fromMs)}`,
        toMs !== undefined && `${DAY} < ${bind.value(toMs)}`,
      ]),
    ]);
    return { from: "visits t", where };
  },
};

const TIME_DIMENSIONS = { hourMs: `t.time_ms / ${HOUR_MS} * ${HOUR_MS}`, dayMs: `t.time_ms / ${DAY_MS} * ${DAY_MS}` };
const EVENT_MEASURES = {
  ...measuresByKind({ events: "1", sentUnknown: "t.bytes_sent IS NULL", firstMs: "t.time_ms", lastMs: "t.time_ms" }),
  ...ACTOR_COUNTS,
};
const { sentUnknown: _unknown, bytesSent: _sent, bytesReceived: _received, ...MEASURES_WITHOUT_SIZES } = EVENT_MEASURES;

/** Events on written resources lie scattered, so that each costs a page of `event_rows`. Here only a resource's name does, once for its group. */
export const touches: Table = {
  grainMs: 1,
  filters: [...KIND_FILTERS, ...DESTINATION_FILTERS, "shared", "written", "resources", "domains", "hosts", "actors", "evals"],
  dimensions: {
    ...KIND_DIMENSIONS,
    ...RUN_DIMENSIONS,
    ...TIME_DIMENSIONS,
    actor: "t.actor_id",
    destination: "t.destination_id",
    resource: `(SELECT ${resourceOf("event", "endpoint")} FROM event_rows event CROSS JOIN endpoints endpoint
      WHERE event.time_ms = t.time_ms AND event.fingerprint = t.fingerprint AND endpoint.id = event.endpoint_id)`,
  },
  groupKeys: () => ({ resource: "t.resource_hash" }),
  measures: () => ({ ...MEASURES_WITHOUT_SIZES, destinations: "count(DISTINCT t.destination_id)" }),
  declines: (_connection, { filter }) => !isOnWritten(filter),
  joins: { ...KIND_JOIN, ...ACTOR_JOIN },
  select: (connection, { filter }, bind) => writtenTouches(connection, filter, bind),
};

export const eventRows: Table = {
  grainMs: 1,
  filters: "all",
  dimensions: {
    ...KIND_DIMENSIONS,
    ...PARTY_DIMENSIONS,
    ...TIME_DIMENSIONS,
    destination: "p.destination_id",
    resource: RESOURCE,
  },
  measures: () => ({ ...EVENT_MEASURES, destinations: "count(DISTINCT p.destination_id)" }),
  joins: EVENT_JOINS,
  select: (connection, { filter }, bind) => ({
    from: isIndexed(filter)
      ? indexedEvents(connection, filter, bind)
      : eventsWithin([...stretchesByDay(connection, filter)].flat(), bind),
    where: eventConditions(connection, filter, bind),
  }),
};

/** From the smallest to the largest. */
export const TOTALS = [hours, actorTotals, destinationTotals];

export function canAnswer(connection: Connection, table: Coverage, question: Question, measures: readonly Measure[]): boolean {
  const { filter } = question;
  const available = table.measures(question);
  const canApply = (name: string) => table.filters === "all" || (table.filters as readonly string[]).includes(name);
  const canSelect = ({ fromMs = 0, toMs = 0, scope: _, ...conditions }: EventFilter) =>
    fromMs % table.grainMs === 0 &&
    toMs % table.grainMs === 0 &&
    Object.entries(conditions).every(([name, value]) => value === undefined || canApply(name));
  return (
    [filter, ...(filter.anyOf ?? [])].every(canSelect) &&
    question.by.every((dimension) => dimension in table.dimensions) &&
    measures.every((measure) => measure in available) &&
    !table.declines?.(connection, question)
  );
}
