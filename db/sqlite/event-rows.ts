import { resourceHash } from "../../lib/event/packed-events";
import type { EventFilter } from "../../lib/filter/filter";
import { DAY_MS, dayOf, mergePeriods, type Period, periodOfDays, SECOND_MS } from "../../lib/time/periods";
import {
  actorIds,
  anyOfCondition,
  dayRange,
  destinationConditions,
  domainIds,
  endpointIds,
  kindIds,
  onDays,
  partyConditions,
  periodOf,
} from "./conditions";
import type { Connection } from "./connection";
import { allOf, Bindings, joinsFor, type Rows } from "./statement";

/** The resource of an event, given the aliases of its row and of its endpoint. */
export function resourceOf(event: string, endpoint: string): string {
  const site = `iif(${endpoint}.host GLOB 'www.*', substr(${endpoint}.host, 5), ${endpoint}.host)`;
  return `nullif(coalesce(${event}.resource, ${site} || ${event}.path), '')`;
}

export const RESOURCE = resourceOf("t", "p");

export const PARTY_JOINS = {
  p: "endpoints p ON p.id = t.endpoint_id",
  s: "senders s ON s.id = t.sender_id",
  a: "actors a ON a.id = s.actor_id",
};

export const EVENT_JOINS = { ...PARTY_JOINS, o: "outcomes o ON o.id = t.outcome_id", k: "kinds k ON k.id = o.kind_id" };

/** Beyond this many rollup rows, reading the whole day is quicker than finding its stretches. */
const MAX_STRETCHES_PER_DAY = 3000;

/** Whether all of a filter's events are in `touches`. */
export function isOnWritten(filter: EventFilter): boolean {
  return Boolean(filter.written || filter.shared);
}

/** Whether an index finds the filter's events, so that no stretches are needed. */
export function isIndexed(filter: EventFilter): boolean {
  return isOnWritten(filter) || Boolean(filter.connections || filter.relayed);
}

interface Day {
  day: number;
  unsettled: number;
  /** Its rollups do not say where its events are. */
  unindexed: number;
}

/** The stretches of time that may hold the filter's events, a day at a time, found from the rollups. */
export function* stretchesByDay(connection: Connection, filter: EventFilter, newestFirst = false): Generator<Period[]> {
  const days = connection.rows<Day>(
    `SELECT day, unsettled, frozen OR day IN (SELECT day FROM stale_kinds) AS unindexed FROM days WHERE day BETWEEN ? AND ? ORDER BY day ${newestFirst ? "DESC" : ""}`,
    dayRange(filter),
  );
  const finders = (filter.anyOf ?? [{}]).map((member) => stretchFinder(connection, { ...filter, ...member }));
  for (const day of days) {
    const stretches = mergePeriods(finders.flatMap((find) => find(day)));
    if (stretches.length > 0) yield newestFirst ? stretches.reverse() : stretches;
  }
}

function stretchFinder(connection: Connection, filter: EventFilter): (day: Day) => Period[] {
  const period = periodOf(filter);
  const [firstDay, lastDay] = dayRange(filter);
  const bind = new Bindings();
  const kinds = `+t.kind_id IN ${kindIds(filter, bind)}`;
  const destinations = filter.destinations && `t.destination_id IN ${domainIds(filter.destinations, bind)}`;
  const byActor = filter.actors && `actor_totals t WHERE t.day = :day AND t.actor_id IN ${actorIds(filter.actors, bind)}`;
  const byHour = `hours t WHERE t.hour BETWEEN :day * 24 AND :day * 24 + 23 AND ${kinds}`;
  const visited = destinations && allOf([destinations, kinds, ...partyConditions(filter, bind)]);
  const byDestination = visited && `visits t ${joinsFor(PARTY_JOINS, visited)} WHERE t.day = :day AND ${visited}`;
  const touched = allOf([
    destinations,
    filter.resources && `+t.resource_hash IN ${bind.list(filter.resources.map(resourceHash))}`,
  ]);
  const byTouch = `(SELECT time_ms AS first_ms, time_ms AS last_ms, 1 AS events FROM touches t WHERE t.day = :day AND ${touched}) t`;
  const firstTouchedDay = filter.written
    ? 0
    : filter.resources
      ? firstDayInTouches(connection, filter.resources)
      : Number.POSITIVE_INFINITY;

  function activeStretches({ day, unsettled, unindexed }: Day): Period[] {
    if (unindexed) return [periodOfDays(day)];
    const rollup =
      (day >= firstTouchedDay && !unsettled ? byTouch : byDestination) ?? (unsettled ? undefined : byActor) ?? byHour;
    const rows = `(SELECT t.first_ms, t.last_ms, t.events FROM ${rollup} LIMIT ${MAX_STRETCHES_PER_DAY})`;
    const found: Period[] = [];
    let rowsRead = 0;
    connection.each(
      "first_ms, last_ms, events",
      rows,
      { ...bind.values, day },
      (firstMs: number, lastMs: number, events: number) => {
        rowsRead++;
        // Nothing lies between the only two events of a row.
        if (events === 2) found.push({ fromMs: firstMs, toMs: firstMs + 1 });
        found.push({ fromMs: events === 2 ? lastMs : firstMs, toMs: lastMs + 1 });
      },
    );
    return rowsRead < MAX_STRETCHES_PER_DAY ? mergePeriods(found, SECOND_MS) : [periodOfDays(day)];
  }

  return (day) =>
    (day.day >= firstDay && day.day <= lastDay ? activeStretches(day) : [])
      .map(({ fromMs, toMs }) => ({ fromMs: Math.max(fromMs, period.fromMs), toMs: Math.min(toMs, period.toMs) }))
      .filter(({ fromMs, toMs }) => fromMs < toMs);
}

/** The day from which `touches` has every event on these resources: the one after the last of their first writes, if all were written. */
function firstDayInTouches(connection: Connection, resources: readonly string[]): number {
  const sql = `SELECT max(w.first_write_ms) FROM json_each(?) hash LEFT JOIN written_resources w ON w.resource_hash = hash.value
    HAVING count(w.first_write_ms) = count(*) AND NOT EXISTS (SELECT 1 FROM touched_periods)`;
  const writtenMs = connection.value<number | null>(sql, [JSON.stringify(resources.map(resourceHash))]);
  return typeof writtenMs === "number" ? dayOf(writtenMs) + 1 : Number.POSITIVE_INFINITY;
}

export function eventsWithin(stretches: readonly Period[], bind: Bindings): string {
  const pairs = stretches.map(({ fromMs, toMs }) => [fromMs, toMs] as const);
  return `${bind.pairs(pairs, "stretch")} CROSS JOIN event_rows t ON t.time_ms >= stretch.value ->> 0 AND t.time_ms < stretch.value ->> 1`;
}

function inPeriod(filter: EventFilter, bind: Bindings): string {
  const { fromMs, toMs } = periodOf(filter);
  return `t.time_ms >= ${bind.value(fromMs)} AND t.time_ms < ${bind.value(toMs)}`;
}

/** The touches `t` from their resources' first writes on, under those conditions of a filter that need no event. */
export function writtenTouches(connection: Connection, filter: EventFilter, bind: Bindings): Rows {
  const where = allOf([
    onDays(filter, bind),
    inPeriod(filter, bind),
    ...destinationConditions(connection, filter, "t.destination_id", bind),
    filter.actors && `t.actor_id IN ${actorIds(filter.actors, bind)}`,
    filter.evals && `+t.actor_id IN (SELECT id FROM actors WHERE eval IN ${bind.list(filter.evals)})`,
    (filter.hosts || filter.domains) && `+t.endpoint_id IN ${endpointIds(filter, bind)}`,
    // SQLite tests in this order, and few touches pass the first.
    filter.resources && `+t.resource_hash IN ${bind.list(filter.resources.map(resourceHash))}`,
    `+t.kind_id IN ${kindIds(filter, bind)}`,
    "t.time_ms >= w.first_write_ms",
    filter.shared && "w.shared_ms IS NOT NULL",
  ]);
  return { from: "touches t CROSS JOIN written_resources w ON w.resource_hash = t.resource_hash", where };
}

/**
 * The tables that give the events `t` of a filter for which `isIndexed` holds. With a `direction`, the keys `touch` of events on written resources
 * are sorted before the events are fetched, so that a scan fetches no more than it needs.
 */
export function indexedEvents(connection: Connection, filter: EventFilter, bind: Bindings, direction?: "ASC" | "DESC"): string {
  if (!isOnWritten(filter)) {
    const index = filter.connections ? "event_rows_by_connection" : "event_rows_relayed";
    const where = allOf([inPeriod(filter, bind), ...rarityConditions(filter, bind)]);
    return `(SELECT * FROM event_rows t INDEXED BY ${index} WHERE ${where}) t`;
  }
  const { from, where } = writtenTouches(connection, filter, bind);
  const order = direction ? `ORDER BY t.time_ms ${direction}, t.fingerprint ${direction} LIMIT -1` : "";
  return `(SELECT t.time_ms, t.fingerprint FROM ${from} WHERE ${where} ${order}) touch
    CROSS JOIN event_rows t ON t.time_ms = touch.time_ms AND t.fingerprint = touch.fingerprint`;
}

function rarityConditions(filter: EventFilter, bind: Bindings): (string | undefined)[] {
  return [
    filter.connections && `t.connection IS NOT NULL AND t.connection IN ${bind.list(filter.connections)}`,
    filter.relayed && "t.relay_target IS NOT NULL",
  ];
}

const IS_WRITTEN = `EXISTS (SELECT 1 FROM touches x CROSS JOIN written_resources w USING (resource_hash)
  WHERE (x.day, x.destination_id, x.time_ms, x.fingerprint) = (t.time_ms / ${DAY_MS}, p.destination_id, t.time_ms, t.fingerprint)
    AND x.time_ms >= w.first_write_ms)`;

/** What is left of a filter once the events `t` have been found by stretches or by an index. */
export function eventConditions(connection: Connection, filter: EventFilter, bind: Bindings): string {
  const { destinations, ...rest } = filter;
  const anyOf = anyOfCondition(filter, bind, (member) => [
    inPeriod(member, bind),
    ...rarityConditions(member, bind),
    member.resources && `${RESOURCE} IN ${bind.list(member.resources)}`,
    member.written && IS_WRITTEN,
  ]);
  if (isOnWritten(filter)) {
    const { clients, unattributed } = filter;
    return allOf([...partyConditions({ clients, unattributed }, bind), ...rarityConditions(filter, bind), anyOf]);
  }
  return allOf([
    destinations && `t.endpoint_id IN (SELECT id FROM endpoints WHERE destination_id IN ${domainIds(destinations, bind)})`,
    ...partyConditions(filter, bind),
    `t.outcome_id IN (SELECT id FROM outcomes WHERE kind_id IN ${kindIds(filter, bind)})`,
    ...destinationConditions(connection, rest, "p.destination_id", bind),
    filter.resources && `${RESOURCE} IN ${bind.list(filter.resources)}`,
    anyOf,
  ]);
}
