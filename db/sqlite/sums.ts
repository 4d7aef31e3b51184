import type { EgressEvent } from "../../lib/event/event";
import { FOLD_LIST, type Fold } from "../../lib/store/measures";
import { sqlOf } from "./layout";
import type { RowInserter } from "./row-inserter";

// What a row of the hours or of the daily traffic holds: its number of events, and each fold of lib/store/measures.ts. Its events are
// all of one kind, so which measures they count for is left to whoever reads the row. In memory, NaN means null.

export const SUM_COLUMNS = ["events", ...FOLD_LIST.map(({ column }) => column)];

export function nullIfNaN(value: number): number | null {
  return Number.isNaN(value) ? null : value;
}

/** Folds one more value into the fold at a position. */
export function combine(folds: number[], at: number, value: number): void {
  if (Number.isNaN(value)) return;
  const [held, { fold }] = [folds[at] as number, FOLD_LIST[at] as Fold];
  if (Number.isNaN(held)) folds[at] = value;
  else folds[at] = fold === "first" ? Math.min(held, value) : fold === "last" ? Math.max(held, value) : held + value;
}

const NOTHING = FOLD_LIST.map(({ fold }) => (fold === "unknown" ? 0 : Number.NaN));

export class Sums {
  events = 0;
  readonly folds = NOTHING.slice();

  add(event: EgressEvent): void {
    this.events++;
    for (let at = 0; at < FOLD_LIST.length; at++) {
      const { fold, of } = FOLD_LIST[at] as Fold;
      const value = event[of];
      combine(this.folds, at, fold === "unknown" ? Number(value === null) : (value ?? Number.NaN));
    }
  }

  putInto(rows: RowInserter): void {
    rows.put(this.events);
    for (const value of this.folds) rows.put(nullIfNaN(value));
  }
}

/** What one event `t` gives a fold. */
export function valueOfEvent({ fold, of }: Fold): string {
  return fold === "unknown" ? `${sqlOf(of)} IS NULL` : sqlOf(of);
}

/** Folds the values of the rows that meet a condition. */
export function foldSql({ fold }: Pick<Fold, "fold">, value: string, condition = ""): string {
  const filter = condition && ` FILTER (WHERE ${condition})`;
  if (fold === "unknown") return `coalesce(sum(${value})${filter}, 0)`;
  // A sum of integers fails where it overflows, and a hostile log could see to that.
  return fold === "sum" ? `sum(${value} + 0.0)${filter}` : `${fold === "first" ? "min" : "max"}(${value})${filter}`;
}

/** `SUM_COLUMNS` for a group of events `t`. */
export const SUMS_OF_EVENTS = ["count(*)", ...FOLD_LIST.map((fold) => foldSql(fold, valueOfEvent(fold)))];

function merged({ column, fold }: Fold): string {
  const both = `${column}, excluded.${column}`;
  if (fold === "first" || fold === "last") return `${fold === "first" ? "min" : "max"}(${both})`;
  return `coalesce(${column} + excluded.${column}, ${both})`;
}

/** Makes an insert add to the row that has its key. */
export const ADD_SUMS = `ON CONFLICT DO UPDATE SET events = events + excluded.events,
  ${FOLD_LIST.map((fold) => `${fold.column} = ${merged(fold)}`).join(", ")}`;
