// The dimensions and measures of lib/, as SQL over events and over the rows of a rollup.
import { EVENT_COLUMNS, eventColumns, type FieldColumn } from "../../lib/event/columns";
import {
  COUNT_LIST,
  type CountName,
  type DistinctCounts,
  FOLD_LIST,
  type Fold,
  type FoldName,
  type KindCondition,
  termsOf,
} from "../../lib/store/measures";
import type { Dimension, Measure } from "../../lib/store/query";
import { DAY_MS, HOUR_MS } from "../../lib/time/periods";
import { type Column, codecOf, readerOf, sqlOf } from "./event-rows";
import { allOf, isIn } from "./sql";

export interface DimensionTerm {
  column: Column;
  /** The column itself, unless given. */
  sql?: string;
  /** What stands for null. */
  absent?: string | number;
  read?(value: unknown): unknown;
}

function dimensionOf(column: FieldColumn): DimensionTerm {
  if (column.field === "seenByProxy") return { column: "scope", sql: sqlOf(column), read: Boolean };
  return { column: column.name as Column, absent: column.nullable && codecOf(column).absent, read: readerOf(column) };
}

export const DIMENSIONS = {
  ...Object.fromEntries(eventColumns().flatMap((column) => (column.dimension ? [[column.field, dimensionOf(column)]] : []))),
  hourMs: { column: "hour", sql: `toInt64(hour) * ${HOUR_MS}` },
  dayMs: { column: "day", sql: `toInt64(day) * ${DAY_MS}` },
  actor: { column: "actor", absent: "", read: (actor) => actor || null },
} as Record<Dimension, DimensionTerm>;

/** A measure that every rollup has a column for. Unknown is nan, which JSON turns into null. */
export interface Total {
  name: CountName | FoldName;
  column: string;
  type: string;
  ofEvents: string;
  /** Combines the totals of several rows. */
  ofRows: string;
  /** Gives the measure from any number of rows, where `ofRows` needs at least one. */
  measure?: string;
}

function ofKind(where: KindCondition): string {
  const terms = termsOf(where).map(([field, values]) =>
    isIn(
      `(${sqlOf({ ...EVENT_COLUMNS[field], field })})`,
      values.map((value) => (typeof value === "string" ? value : Number(value))),
    ),
  );
  return allOf(terms);
}

function count(name: Total["name"], column: string, condition: string): Total {
  return { name, column, type: "UInt64", ofEvents: `countIf(${condition})`, ofRows: `sum(${column})` };
}

function sumOfKnown(value: string, isKnown: string): string {
  return `if(countIf(${isKnown}) > 0, toFloat64(sumIf(${value}, ${isKnown})), nan)`;
}

function folded({ name, column, where, fold, of }: Fold & { name: FoldName }): Total {
  const { name: field, type } = EVENT_COLUMNS[of];
  const isUnknown = type === "number" ? `isNaN(${field})` : `${field} < 0`;
  if (fold === "unknown") return count(name, column, `${ofKind(where)} AND ${isUnknown}`);
  if (fold === "sum") {
    // An alias hides a column of the same name throughout a statement.
    const total = `total_${column}`;
    const ofEvents = sumOfKnown(field, `${ofKind(where)} AND NOT (${isUnknown})`);
    return { name, column: total, type: "Float64", ofEvents, ofRows: sumOfKnown(total, `NOT isNaN(${total})`) };
  }
  const extreme = fold === "first" ? "min" : "max";
  const ofRows = `${extreme}(${column})`;
  return {
    name,
    column,
    type: "Int64",
    ofEvents: `${extreme}(${field})`,
    ofRows,
    measure: `if(sum(events) > 0, toFloat64(${ofRows}), nan)`,
  };
}

export const TOTALS: readonly Total[] = [
  ...COUNT_LIST.map(({ name, column, where }) => count(name, column, ofKind(where))),
  ...FOLD_LIST.map(folded),
];

export interface MeasureTerm {
  sql: string;
  /** The keys whose distinct values it counts. */
  keys?: Column[];
}

const DISTINCT_COUNTS: Record<keyof DistinctCounts, MeasureTerm> = {
  runs: { sql: "uniqExactIf(cityHash64(run), run != '')", keys: ["run"] },
  actors: { sql: "uniqExactIf(cityHash64(actor), actor != '')", keys: ["actor"] },
  tasks: {
    sql: "uniqExactIf(if(task = '', cityHash64(actor), cityHash64(eval, task)), actor != '')",
    keys: ["actor", "eval", "task"],
  },
  destinations: { sql: "uniqExact(cityHash64(destination))", keys: ["destination"] },
};

export const MEASURES = {
  ...Object.fromEntries(TOTALS.map(({ name, measure, ofRows }) => [name, { sql: measure ?? ofRows }])),
  ...DISTINCT_COUNTS,
} as Record<Measure, MeasureTerm>;
