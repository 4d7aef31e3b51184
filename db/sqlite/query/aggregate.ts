import { eventColumns } from "../../../lib/event/columns";
import type { EventFilter } from "../../../lib/filter/filter";
import { COUNT_LIST, type CountName } from "../../../lib/store/measures";
import type { AggregateQuery, Dimension, Measure, Row, VolumeBucket } from "../../../lib/store/query";
import { type Cut, groupBlocks } from "../blocks/group-blocks";
import { trafficBlocks } from "../blocks/select-blocks";
import { type Connection, objectOf } from "../connection";
import { ACTOR_COUNTS, isPartOf } from "../measures";
import { allOf, Bindings, joinsFor, type Rows } from "../statement";
import { destinationConditions, onDays, resolveFilter } from "./conditions";
import {
  ACTOR_JOIN,
  actorConditions,
  type Coverage,
  canAnswer,
  dailyTraffic,
  eventRows,
  type Grouping,
  isDaily,
  RUN_DIMENSIONS,
  type Table,
  TOTALS,
  writtenEvents,
} from "./tables";

// Answers an aggregate from the smallest table that has all that it filters by, groups by and measures: the totals, then the blocks,
// the daily traffic, the events on written resources, and last the events. Whichever it is yields groups with ids for names, and one
// outer statement then names, bounds, orders and cuts them. Distinct counts are stored by day, so a sum of them is corrected by `excess`.

type AnyQuery = AggregateQuery<Dimension, Measure>;
type AnyRow = Record<string, unknown>;

const FLAGS = new Set<string>(eventColumns().flatMap(({ field, type }) => (type === "flag" ? field : [])));
const NAME_TABLES: Partial<Record<Dimension, string>> = { destination: "domains", domain: "domains", actor: "actors" };

export function aggregate<D extends Dimension, M extends Measure>(
  connection: Connection,
  asked: AggregateQuery<D, M>,
): Row<D, M>[] {
  const query = { ...asked, filter: resolveFilter(connection, asked.filter) };
  const rows = withDestinationsApart(connection, query) ?? fromOneTable(connection, query);
  for (const flag of query.by.filter((dimension) => FLAGS.has(dimension))) for (const row of rows) row[flag] = Boolean(row[flag]);
  return rows as Row<D, M>[];
}

export function histogram(connection: Connection, filter: EventFilter, measure: Measure): VolumeBucket[] {
  const grouping = { filter: resolveFilter(connection, filter), by: ["destination" as const] };
  const bind = new Bindings();
  const sql = `SELECT iif("${measure}" < 1, 0, pow(2, floor(log2("${measure}" + 0.5)))) AS min, count(*) AS domains
    FROM (${groups(connection, grouping, [measure], bind)}) GROUP BY 1 ORDER BY 1`;
  return connection.rows<VolumeBucket>(sql, bind.values);
}

/** Runs and destinations are counted in different totals, or in different ways. Asking for each is far quicker than for both. */
function withDestinationsApart(connection: Connection, query: AnyQuery): AnyRow[] | null {
  const { measures, having, orderBy, limit, offset } = query;
  if (having || limit !== undefined || offset || (orderBy && measures.includes(orderBy.key as Measure))) return null;
  const answers = (some: readonly Measure[]) => TOTALS.some((table) => canAnswer(connection, table, query, some));
  const others = measures.filter((measure) => measure !== "destinations");
  if (others.length === 0 || others.length === measures.length) return null;
  const isQuickerApart = answers(others)
    ? answers(["destinations"])
    : isOnlyAboutSenders(dailyTraffic, query, others) && canAnswer(connection, dailyTraffic, query, measures);
  if (answers(measures) || !isQuickerApart) return null;

  const keyOf = (row: AnyRow) => JSON.stringify(query.by.map((dimension) => row[dimension]));
  const counts = new Map(
    fromOneTable(connection, { ...query, measures: ["destinations"] }).map((row) => [keyOf(row), row.destinations]),
  );
  return fromOneTable(connection, { ...query, measures: others }).map((row) => ({
    ...row,
    destinations: counts.get(keyOf(row)) ?? 0,
  }));
}

function fromOneTable(connection: Connection, query: AnyQuery): AnyRow[] {
  const { by, measures, having = {}, orderBy } = query;
  const bind = new Bindings();
  const named = (dimension: Dimension) =>
    NAME_TABLES[dimension] ? `(SELECT name FROM ${NAME_TABLES[dimension]} WHERE id = g."${dimension}")` : `g."${dimension}"`;
  const columns = [
    ...by.map((dimension) => `${named(dimension)} AS "${dimension}"`),
    ...measures.map((measure) => `"${measure}"`),
  ];
  const kept = Object.entries(having).flatMap(([measure, { min, below }]) => [
    min !== undefined && `"${measure}" >= ${bind.value(min)}`,
    below !== undefined && `"${measure}" < ${bind.value(below)}`,
  ]);
  const order = orderBy && [
    `"${orderBy.key}" ${orderBy.descending ? "DESC" : "ASC"}`,
    ...by.map((dimension) => `"${dimension}"`),
  ];
  const sql = `SELECT ${columns.join(", ")} FROM (${groups(connection, { ...query, only: onlyCounted(query) }, measures, bind)}) g WHERE ${allOf(kept)}
    ${order ? `ORDER BY ${order.map((term) => `${term} NULLS LAST`).join(", ")}` : ""}
    ${bind.limit(query.limit ?? -1)} OFFSET ${bind.value(query.offset ?? 0)}`;
  const names = [...by, ...measures];
  const rows: AnyRow[] = [];
  connection.each(names.map((name) => `"${name}"`).join(", "), `(${sql})`, bind.values, (...cells) =>
    rows.push(objectOf(names, cells)),
  );
  return rows;
}

/** A count that groups must have some of, where nothing is asked about other events. */
function onlyCounted({ measures, having }: AnyQuery): CountName | undefined {
  return COUNT_LIST.map(({ name }) => name).find(
    (count) => (having?.[count]?.min ?? 0) > 0 && measures.every((measure) => isPartOf(measure, count)),
  );
}

/** Groups the smallest table that has the answer. */
function groups(connection: Connection, grouping: Grouping & Cut, measures: readonly Measure[], bind: Bindings): string {
  const answers = (candidate: Coverage) => canAnswer(connection, candidate, grouping, measures);
  const totals = TOTALS.find(answers);
  if (!totals && answers(trafficBlocks)) return groupBlocks(connection, grouping, measures, bind);
  const table = totals ?? [dailyTraffic, writtenEvents].find(answers) ?? eventRows;
  const expressions = table.measures(grouping);
  const rows = table.select(connection, grouping, bind);
  const sql = grouped(
    table,
    grouping,
    measures.map((measure) => `${expressions[measure]} AS "${measure}"`),
    isOnlyAboutSenders(table, grouping, measures) ? distinctSenders(table, rows) : rows,
  );

  const overcounted = isDaily(grouping) ? [] : measures.filter((measure) => table.overcounts?.includes(measure));
  if (overcounted.length === 0) return sql;
  const columns = [
    ...grouping.by.map((dimension) => `summed."${dimension}"`),
    ...measures.map((measure) =>
      overcounted.includes(measure)
        ? `summed."${measure}" - coalesce(excess."${measure}", 0) AS "${measure}"`
        : `summed."${measure}"`,
    ),
  ];
  const sameGroup = allOf(grouping.by.map((dimension) => `summed."${dimension}" IS excess."${dimension}"`));
  return `SELECT ${columns.join(", ")} FROM (${sql}) summed LEFT JOIN (${excess(connection, grouping, overcounted, bind)}) excess ON ${sameGroup}`;
}

const SENDER_DIMENSIONS: readonly Dimension[] = [
  "actor",
  ...eventColumns("sender", "run").map(({ field }) => field as Dimension),
];

function isOnlyAboutSenders(table: Table, { by }: Grouping, measures: readonly Measure[]): boolean {
  return (
    "s" in table.joins &&
    by.every((dimension) => SENDER_DIMENSIONS.includes(dimension)) &&
    measures.every((measure) => measure in ACTOR_COUNTS)
  );
}

/** Looks each sender's actor up once, and not once for each of its rows. */
function distinctSenders({ joins }: Table, { from, where }: Rows): Rows {
  return { from: `(SELECT DISTINCT t.sender_id FROM ${from} ${joinsFor(joins, where)} WHERE ${where}) t`, where: "1" };
}

const REPEATS = {
  dimensions: { destination: "t.destination_id", actor: "t.actor_id", ...RUN_DIMENSIONS },
  joins: ACTOR_JOIN,
};

const EXCESS: Partial<Record<Measure, string>> = {
  runs: "count(a.run) - count(DISTINCT iif(a.run IS NULL, NULL, a.id))",
  actors: "count(a.name) - count(DISTINCT iif(a.name IS NULL, NULL, a.id))",
  destinations: "count(*) - count(DISTINCT t.destination_id)",
};

/** By how much sums of daily distinct counts exceed the distinct counts of the whole period. */
function excess(connection: Connection, grouping: Grouping, measures: readonly Measure[], bind: Bindings): string {
  const { filter } = grouping;
  const where = allOf([
    onDays(filter, bind),
    ...destinationConditions(connection, { destinations: filter.destinations }, "t.destination_id", bind),
    ...actorConditions(filter, bind),
  ]);
  const columns = measures.map((measure) => `${EXCESS[measure]} AS "${measure}"`);
  return grouped(REPEATS, grouping, columns, { from: "repeat_traffic t", where });
}

function grouped(
  table: Pick<Table, "dimensions" | "groupKeys" | "joins">,
  { by, filter }: Grouping,
  measures: string[],
  rows: Rows,
) {
  const columns = [...by.map((dimension) => `${table.dimensions[dimension]} AS "${dimension}"`), ...measures].join(", ");
  const groupBy =
    by.length > 0 ? `GROUP BY ${by.map((dimension, index) => table.groupKeys?.(filter)[dimension] ?? index + 1).join(", ")}` : "";
  return `SELECT ${columns} FROM ${rows.from} ${joinsFor(table.joins, `${columns} ${rows.where}`)} WHERE ${rows.where} ${groupBy}`;
}
