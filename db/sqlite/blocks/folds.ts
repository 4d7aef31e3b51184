import type { Fold } from "../../../lib/store/measures";

/** A sum is stored as one more than it is, which leaves 0 for unknown. */
const UNKNOWN = 0;
const SUM_OFFSET = 1;

/** A way to combine each group's values. NaN means null. */
export interface BlockFold {
  start: number;
  /** The small, whole number that a block stores for a value. */
  encode(value: number, dayMs: number): number;
  apply(results: Float64Array, groups: Int32Array, values: Float64Array, length: number, dayMs: number): void;
}

export const SUM: BlockFold = {
  encode: (count) => count,
  start: 0,
  apply(results, groups, values, length) {
    for (let at = 0; at < length; at++) (results[groups[at] as number] as number) += values[at] as number;
  },
};

const SUM_OF_KNOWN: BlockFold = {
  encode: (sum) => (Number.isNaN(sum) ? UNKNOWN : sum + SUM_OFFSET),
  start: Number.NaN,
  apply(results, groups, values, length) {
    for (let at = 0; at < length; at++) {
      const group = groups[at] as number;
      if (values[at] !== UNKNOWN) results[group] = (results[group] || 0) + ((values[at] as number) - SUM_OFFSET);
    }
  },
};

const EARLIEST: BlockFold = {
  encode: (timeMs, dayMs) => timeMs - dayMs,
  start: Number.NaN,
  apply(results, groups, values, length, dayMs) {
    for (let at = 0; at < length; at++) {
      const timeMs = dayMs + (values[at] as number);
      if (!(timeMs >= (results[groups[at] as number] as number))) results[groups[at] as number] = timeMs;
    }
  },
};

const LATEST: BlockFold = {
  encode: (timeMs, dayMs) => timeMs - dayMs,
  start: Number.NaN,
  apply(results, groups, values, length, dayMs) {
    for (let at = 0; at < length; at++) {
      const timeMs = dayMs + (values[at] as number);
      if (!(timeMs <= (results[groups[at] as number] as number))) results[groups[at] as number] = timeMs;
    }
  },
};

export const BLOCK_FOLDS: Record<Fold["fold"], BlockFold> = { unknown: SUM, sum: SUM_OF_KNOWN, first: EARLIEST, last: LATEST };

/** A fold's results, for a number of groups that grows. */
export class Folded {
  #results = new Float64Array(0);

  constructor(readonly fold: BlockFold) {}

  resultsFor(groupCount: number): Float64Array {
    const old = this.#results;
    if (groupCount > old.length) {
      this.#results = new Float64Array(2 * groupCount).fill(this.fold.start, old.length);
      this.#results.set(old);
    }
    return this.#results;
  }
}
