// Answers an aggregate from the smallest rollup that has all the columns that it needs, and otherwise rolls up the events.
import type { EventFilter } from "../../lib/filter/filter";
import type { AggregateQuery, Dimension, Measure, Row, VolumeBucket } from "../../lib/store/query";
import {
  historyConditions,
  inReach,
  inScope,
  periodOf,
  rollupConditions,
  type Selection,
  type Snapshot,
  selectionOf,
} from "./conditions";
import { daysIn, inBuilds } from "./days";
import type { Column } from "./event-rows";
import { activity, eventsIn, stretchesOf } from "./event-search";
import { rolledUp } from "./rolled-up";
import { allOf, groupBy, literal } from "./sql";
import { ROLLUP_KEYS, type RollupName } from "./tables";
import { DIMENSIONS, MEASURES, TOTALS, type Total } from "./vocabulary";

type AnyQuery = AggregateQuery<Dimension, Measure>;

/** An alias hides a column of the same name throughout a statement. */
const alias = (name: string) => `the_${name}`;

export async function aggregate<D extends Dimension, M extends Measure>(
  snapshot: Snapshot,
  query: AggregateQuery<D, M>,
): Promise<Row<D, M>[]> {
  const { by, measures, having = {}, limit, offset } = query as AnyQuery;
  const kept = Object.entries(having).flatMap(([measure, { min, below }]) => [
    min !== undefined && `${alias(measure)} >= ${literal(min)}`,
    below !== undefined && `${alias(measure)} < ${literal(below)}`,
  ]);
  const page = limit !== undefined || offset ? `LIMIT ${literal(offset ?? 0)}, ${literal(limit ?? Number.MAX_SAFE_INTEGER)}` : "";
  const rows = await snapshot.connection.server.tuples(`SELECT ${[...by, ...measures].map(alias).join(", ")}
    FROM (${await groups(snapshot, query)}) WHERE ${allOf(kept)} ${ordering(query)} ${page}`);

  return rows.map((values) => {
    const row: Record<string, unknown> = {};
    for (const [index, dimension] of by.entries()) {
      const { read } = DIMENSIONS[dimension];
      row[dimension] = read ? read(values[index]) : values[index];
    }
    for (const [index, measure] of measures.entries()) row[measure] = values[by.length + index];
    return row as Row<D, M>;
  });
}

export async function histogram(snapshot: Snapshot, filter: EventFilter, measure: Measure) {
  const size = `toFloat64(${alias(measure)})`;
  const rows = await snapshot.connection.server.tuples<[exponent: number, domains: number]>(
    `SELECT multiIf(isNaN(${size}), -2, ${size} < 1, -1, floor(log2(${size} + 0.5))) AS exponent, count()
     FROM (${await groups(snapshot, { filter, by: ["destination"], measures: [measure] })}) GROUP BY exponent ORDER BY exponent`,
  );
  return rows.map(([exponent, domains]): VolumeBucket => ({ min: exponent === -2 ? null : Math.floor(2 ** exponent), domains }));
}

function ordering({ orderBy, by }: AnyQuery): string {
  if (!orderBy) return "";
  const nullsLast = (key: Dimension | Measure, direction = "") => {
    if (key in MEASURES) return [`isNaN(toFloat64(${alias(key)}))`, `${alias(key)} ${direction}`];
    const { absent } = DIMENSIONS[key as Dimension];
    return [...(absent === undefined ? [] : [`${alias(key)} = ${literal(absent)}`]), `${alias(key)} ${direction}`];
  };
  const ties = by.filter((dimension) => dimension !== orderBy.key).flatMap((dimension) => nullsLast(dimension));
  return `ORDER BY ${[...nullsLast(orderBy.key, orderBy.descending ? "DESC" : ""), ...ties].join(", ")}`;
}

async function groups(snapshot: Snapshot, query: AnyQuery): Promise<string> {
  const filter = await selectionOf(snapshot, query.filter);
  const [by, measures] = [[...new Set(query.by)], [...new Set(query.measures)]];
  const keys = [...by.map((name) => DIMENSIONS[name].column), ...measures.flatMap((name) => MEASURES[name].keys ?? [])];
  const totals = TOTALS.filter(({ name }) => name === "events" || measures.includes(name));
  const rows = (await fromRollup(snapshot, filter, keys)) ?? (await fromEvents(snapshot, filter, keys, totals));
  const columns = [
    ...by.map((name) => `${DIMENSIONS[name].sql ?? DIMENSIONS[name].column} AS ${alias(name)}`),
    ...measures.map((name) => `${MEASURES[name].sql} AS ${alias(name)}`),
  ];
  return `SELECT ${columns.join(", ")} FROM ${rows} ${groupBy(by.map(alias))}`;
}

/** The filter's rows in the smallest rollup that has these keys, or null if it takes the events themselves. */
async function fromRollup(snapshot: Snapshot, filter: Selection, keys: readonly Column[]): Promise<string | null> {
  const conditions = [...rollupConditions(filter), ...inReach(filter), ...historyConditions(snapshot, filter)];
  const needed = [...keys, ...conditions.flatMap(({ columns }) => columns)].filter((column) => column !== "day");
  const rollup = (Object.keys(ROLLUP_KEYS) as RollupName[]).find((name) => needed.every((column) => column in ROLLUP_KEYS[name]));
  if (!rollup) return null;

  let days = daysIn(snapshot.days, filter);
  // The daily traffic of a pruned day may have been copied from SQLite, which does not know its hours.
  if (rollup === "daily_traffic" && needed.includes("hour") && days.some(({ frozen }) => frozen)) return null;
  if (rollup === "daily_traffic" && filter.actors && days.length > 1) {
    const active = await activity({ ...snapshot, days }, filter);
    days = days.filter(({ day }) => active.has(day));
  }
  return `${snapshot.connection.table(rollup)} WHERE ${allOf([inBuilds(days), inScope(filter), ...conditions.map(({ sql }) => sql)])}`;
}

async function fromEvents(snapshot: Snapshot, filter: Selection, keys: readonly Column[], totals: readonly Total[]) {
  const periods = filter.written ? [periodOf(filter)] : await stretchesOf(snapshot, filter);
  return rolledUp(snapshot.connection, eventsIn(snapshot, filter, periods), keys, totals);
}
