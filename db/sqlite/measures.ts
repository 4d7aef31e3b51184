import { groupBy } from "../../lib/collections";
import { COUNT_LIST, COUNTS, type CountName, FOLD_LIST, type Fold, type KindCondition, termsOf } from "../../lib/store/measures";
import type { Measure } from "../../lib/store/query";
import type { Connection } from "./connection";
import { sqlOf } from "./layout";
import { foldSql, valueOfEvent } from "./sums";

// The measures of lib/store/measures.ts as SQL, for each shape of table `t`.

type MeasureSql = Partial<Record<Measure, string>>;

const SUMMED = [...COUNT_LIST, ...FOLD_LIST];

/** A condition on the kind `k`, or nothing where all kinds pass. */
function kindSql(where: KindCondition): string {
  const literal = (value: string | boolean) => (typeof value === "string" ? `'${value}'` : Number(value));
  return termsOf(where)
    .map(([field, values]) => `${sqlOf(field)} IN (${values.map(literal).join(", ")})`)
    .join(" AND ");
}

export function kindsCounted(count: CountName): string {
  return kindSql(COUNTS[count].where);
}

/** Whether a measure is about no event that `whole` does not count. */
export function isPartOf(measure: Measure, whole: CountName): boolean {
  const part = SUMMED.find(({ name }) => name === measure);
  const own = new Map(part && termsOf(part.where));
  return (
    part !== undefined &&
    termsOf(COUNTS[whole].where).every(([field, values]) => own.get(field)?.every((value) => values.includes(value)))
  );
}

const countSql = (events: string, condition?: string) => foldSql({ fold: "unknown" }, events, condition);

/** For rows that each have a kind `k`. */
function measuresByKind(events: string, folds: typeof FOLD_LIST, sqlOfValue: (fold: Fold) => string): MeasureSql {
  return Object.fromEntries([
    ...COUNT_LIST.map(({ name, where }) => [name, countSql(events, kindSql(where))]),
    ...folds.map((fold) => [fold.name, foldSql(fold, sqlOfValue(fold), kindSql(fold.where))]),
  ]);
}

/** For rows that are single events, with all fields or with some. */
export function eventMeasures(fields?: readonly Fold["of"][]): MeasureSql {
  return measuresByKind(
    "1",
    FOLD_LIST.filter(({ of }) => fields?.includes(of) ?? true),
    valueOfEvent,
  );
}

/** For the hours and the daily traffic. */
export const ROLLUP_MEASURES = measuresByKind("t.events", FOLD_LIST, ({ column }) => `t.${column}`);

/** Totals have no kind, and so a column for each measure. */
export const TOTALS_COLUMNS = SUMMED.map(({ column }) => column);

/** In the order of `TOTALS_COLUMNS`. */
export const TOTALS_MEASURES: MeasureSql = Object.fromEntries([
  ...COUNT_LIST.map(({ name, column }) => [name, countSql(`t.${column}`)]),
  ...FOLD_LIST.map((fold) => [fold.name, foldSql(fold, `t.${fold.column}`)]),
]);

/** Distinct counts over the actors `a`. A task's name is unique only within its eval. */
export const ACTOR_COUNTS = {
  runs: "count(DISTINCT iif(a.run IS NULL, NULL, a.id))",
  actors: "count(DISTINCT iif(a.name IS NULL, NULL, a.id))",
  tasks: "count(DISTINCT iif(a.name IS NULL, NULL, coalesce(coalesce(a.eval, '') || char(31) || a.task, a.id)))",
};

/** For each kind, a 1 or a 0 for each measure. */
const MEASURES_OF_KINDS = `SELECT k.id, ${SUMMED.map(({ where }) => `iif(${kindSql(where) || 1}, '1', '0')`).join(" || ")} FROM kinds k`;

/** By kind, the measures that its events count for. Kinds that agree share one set. */
export function measuresCounting(connection: Connection): Map<number, ReadonlySet<Measure>> {
  const alike = groupBy(connection.tuples<[number, string]>(MEASURES_OF_KINDS), ([, marks]) => marks);
  return new Map(
    [...alike].flatMap(([marks, kinds]) => {
      const measures = new Set(SUMMED.filter((_, index) => marks[index] === "1").map(({ name }) => name));
      return kinds.map(([id]) => [id, measures]);
    }),
  );
}
