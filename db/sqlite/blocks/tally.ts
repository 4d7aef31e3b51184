import { FOLD_LIST, FOLDS } from "../../../lib/store/measures";
import type { Measure } from "../../../lib/store/query";
import { DAY_MS } from "../../../lib/time/periods";
import type { BlockReader } from "./block-reader";
import { type Column, PARTY } from "./columns";
import { BucketedCount, type DistinctCount, OrderedCount } from "./distinct-count";
import { BLOCK_FOLDS, type BlockFold, Folded, SUM } from "./folds";

export type KeyColumn = "destination_ids" | "actor_ids";

/** What all rows of a block have in common. */
export interface BlockFacts {
  day: number;
  party: number;
  /** The measures that count events of its kind. Kinds that agree in this share one set. */
  counted: ReadonlySet<Measure>;
}

/** The measures that have a column of their own. */
const FOLDED = new Map<Measure, { column: Column; fold: BlockFold }>(
  FOLD_LIST.map(({ name, fold }) => [name, { column: FOLDS[name].column, fold: BLOCK_FOLDS[fold] }]),
);

/** No actor is of two parties, so each is counted by itself, and `runs` comes free with `actors`. */
const PARTIES: Partial<Record<Measure, number[]>> = { runs: [PARTY.run], actors: [PARTY.run, PARTY.client] };

export function columnOf(measure: Measure): Column {
  if (measure === "destinations") return "destination_ids";
  return measure === "tasks" || PARTIES[measure] ? "actor_ids" : (FOLDED.get(measure)?.column ?? "events");
}

export interface Dictionaries {
  /** A number above all of a column's ids. */
  limitOf(column: KeyColumn): number;
  /** By actor, an id that the runs of one task share. */
  taskIds(): Int32Array;
}

/** Works out some measures for numbered groups. */
export class Tally {
  readonly #counts: Measure[];
  /** The events of the kinds that the same measures count. Each of those measures is a sum of these. */
  readonly #events = new Map<ReadonlySet<Measure>, Folded>();
  readonly #folded = new Map<Measure, { column: Column; folded: Folded }>();
  readonly #actors = new Map<number, DistinctCount>();
  readonly #destinations: DistinctCount | undefined;
  readonly #tasks: { ids: Int32Array; count: DistinctCount } | undefined;

  /** `key` is the column that tells groups apart within a block. */
  constructor(
    private readonly measures: readonly Measure[],
    key: KeyColumn | undefined,
    { limitOf, taskIds }: Dictionaries,
  ) {
    const distinctIn = (column: KeyColumn) =>
      new (key === undefined || key === column ? OrderedCount : BucketedCount)(limitOf(column));
    this.#counts = measures.filter((measure) => columnOf(measure) === "events");
    this.#destinations = measures.includes("destinations") ? distinctIn("destination_ids") : undefined;
    if (measures.includes("tasks")) {
      this.#tasks = { ids: taskIds(), count: new (key === undefined ? OrderedCount : BucketedCount)(limitOf("actor_ids")) };
    }
    for (const party of new Set(measures.flatMap((measure) => PARTIES[measure] ?? []))) {
      this.#actors.set(party, distinctIn("actor_ids"));
    }
    for (const measure of measures) {
      const own = FOLDED.get(measure);
      if (own) this.#folded.set(measure, { ...own, folded: new Folded(own.fold) });
    }
  }

  /** `groups` has the group of each of the reader's rows, and all are below `groupCount`. */
  add({ day, party, counted }: BlockFacts, reader: BlockReader, groups: Int32Array, groupCount: number): void {
    const foldInto = (folded: Folded, column: Column) =>
      folded.fold.apply(folded.resultsFor(groupCount), groups, reader.values(column), reader.length, day * DAY_MS);
    if (this.#counts.some((measure) => counted.has(measure))) {
      const events = this.#events.get(counted) ?? new Folded(SUM);
      this.#events.set(counted, events);
      foldInto(events, "events");
    }
    for (const [measure, { column, folded }] of this.#folded) if (counted.has(measure)) foldInto(folded, column);
    this.#actors.get(party)?.add(groups, reader.ids("actor_ids"), reader.length);
    this.#destinations?.add(groups, reader.ids("destination_ids"), reader.length);
    if (this.#tasks && party !== PARTY.unidentified) {
      const { ids, count } = this.#tasks;
      const ofRows = reader.ids("actor_ids");
      for (let at = 0; at < reader.length; at++) ofRows[at] = ids[ofRows[at] as number] as number;
      count.add(groups, ofRows, reader.length);
    }
  }

  /** Each measure's value for each group. NaN means null. */
  results(groupCount: number): Float64Array[] {
    const actors = new Map([...this.#actors].map(([party, count]) => [party, count.counts(groupCount)]));
    const partsOf = (measure: Measure) =>
      PARTIES[measure]?.map((party) => actors.get(party) as Float64Array) ??
      [...this.#events].flatMap(([counted, events]) => (counted.has(measure) ? [events.resultsFor(groupCount)] : []));
    const distinct: Partial<Record<Measure, DistinctCount>> = { destinations: this.#destinations, tasks: this.#tasks?.count };
    return this.measures.map(
      (measure) =>
        distinct[measure]?.counts(groupCount) ??
        this.#folded.get(measure)?.folded.resultsFor(groupCount) ??
        sumOfParts(partsOf(measure), groupCount),
    );
  }
}

function sumOfParts(parts: readonly Float64Array[], length: number): Float64Array {
  const sums = new Float64Array(length);
  for (const part of parts) for (let at = 0; at < length; at++) (sums[at] as number) += part[at] as number;
  return sums;
}
