import type { Measure } from "../../../lib/store/query";
import { DAY_MS } from "../../../lib/time/periods";
import type { SummedMeasure } from "../measures";
import type { BlockReader } from "./block-reader";
import { BYTES_OFFSET, type Column, PARTY, UNKNOWN_BYTES } from "./columns";
import { type DistinctCount, OrderedCount, SortingCount } from "./distinct-count";

export type BlockMeasure = Exclude<Measure, "tasks">;
export type KeyColumn = "domain_ids" | "actor_ids";

/** What all visits of a block have in common. */
export interface BlockFacts {
  day: number;
  party: number;
  /** The measures that count events of its kind. */
  counted: ReadonlySet<Measure>;
}

/** Works out one measure for numbered groups. */
export interface Tally {
  column: Column;
  /** `groups` has the group of each of the reader's visits, and all are below `groupCount`. */
  add(block: BlockFacts, reader: BlockReader, groups: Int32Array, groupCount: number): void;
  /** NaN means null. */
  result(groupCount: number): Float64Array;
}

type Fold = (results: Float64Array, groups: Int32Array, values: Float64Array, length: number, dayMs: number) => void;

const sum: Fold = (results, groups, values, length) => {
  for (let at = 0; at < length; at++) (results[groups[at] as number] as number) += values[at] as number;
};

const sumKnownBytes: Fold = (results, groups, values, length) => {
  for (let at = 0; at < length; at++) {
    const group = groups[at] as number;
    if (values[at] !== UNKNOWN_BYTES) results[group] = (results[group] || 0) + ((values[at] as number) - BYTES_OFFSET);
  }
};

const earliest: Fold = (results, groups, values, length, dayMs) => {
  for (let at = 0; at < length; at++) {
    const timeMs = dayMs + (values[at] as number);
    if (!(timeMs >= (results[groups[at] as number] as number))) results[groups[at] as number] = timeMs;
  }
};

const latest: Fold = (results, groups, values, length, dayMs) => {
  for (let at = 0; at < length; at++) {
    const timeMs = dayMs + (values[at] as number);
    if (!(timeMs <= (results[groups[at] as number] as number))) results[groups[at] as number] = timeMs;
  }
};

/** Folds a column of the blocks whose events `countedAs` counts. */
class FoldedTally implements Tally {
  #results = new Float64Array(0);

  constructor(
    readonly column: Column,
    private readonly countedAs: SummedMeasure,
    private readonly fold: Fold,
  ) {}

  add({ day, counted }: BlockFacts, reader: BlockReader, groups: Int32Array, groupCount: number): void {
    if (!counted.has(this.countedAs)) return;
    this.fold(this.#roomFor(groupCount), groups, reader.values(this.column), reader.length, day * DAY_MS);
  }

  result(groupCount: number): Float64Array {
    return this.#roomFor(groupCount).subarray(0, groupCount);
  }

  #roomFor(groupCount: number): Float64Array {
    const old = this.#results;
    if (groupCount <= old.length) return old;
    this.#results = new Float64Array(2 * groupCount).fill(this.fold === sum ? 0 : Number.NaN);
    this.#results.set(old);
    return this.#results;
  }
}

/** Counts the distinct ids in a column, among the blocks of some parties. */
class DistinctTally implements Tally {
  constructor(
    readonly column: KeyColumn,
    private readonly parties: readonly number[],
    private readonly count: DistinctCount,
  ) {}

  add({ party }: BlockFacts, reader: BlockReader, groups: Int32Array): void {
    if (this.parties.includes(party)) this.count.add(groups, reader.ids(this.column), reader.length);
  }

  result(groupCount: number): Float64Array {
    const counts = new Float64Array(groupCount);
    this.count.addTo(counts);
    return counts;
  }
}

/** `key` is the column that tells groups apart within a block, and `limitOf` gives a number above all of a column's ids. */
export function tallyOf(measure: BlockMeasure, key: KeyColumn | undefined, limitOf: (column: KeyColumn) => number): Tally {
  const distinct = (column: KeyColumn, parties: readonly number[]) =>
    new DistinctTally(column, parties, new (key === undefined || key === column ? OrderedCount : SortingCount)(limitOf(column)));
  switch (measure) {
    case "runs":
      return distinct("actor_ids", [PARTY.run]);
    case "actors":
      return distinct("actor_ids", [PARTY.run, PARTY.client]);
    case "domains":
      return distinct("domain_ids", Object.values(PARTY));
    case "sentUnknown":
      return new FoldedTally("sent_unknown", "requests", sum);
    case "bytesSent":
      return new FoldedTally("bytes_sent", "requests", sumKnownBytes);
    case "bytesReceived":
      return new FoldedTally("bytes_received", "requests", sumKnownBytes);
    case "firstMs":
      return new FoldedTally("first_ms", "events", earliest);
    case "lastMs":
      return new FoldedTally("last_ms", "events", latest);
    default:
      return new FoldedTally("events", measure, sum);
  }
}
