import { BYTES_OFFSET, UNKNOWN_BYTES } from "./columns";

/** A way to combine each group's values. NaN means null. */
export interface Fold {
  start: number;
  apply(results: Float64Array, groups: Int32Array, values: Float64Array, length: number, dayMs: number): void;
}

export const SUM: Fold = {
  start: 0,
  apply(results, groups, values, length) {
    for (let at = 0; at < length; at++) (results[groups[at] as number] as number) += values[at] as number;
  },
};

export const SUM_OF_KNOWN_BYTES: Fold = {
  start: Number.NaN,
  apply(results, groups, values, length) {
    for (let at = 0; at < length; at++) {
      const group = groups[at] as number;
      if (values[at] !== UNKNOWN_BYTES) results[group] = (results[group] || 0) + ((values[at] as number) - BYTES_OFFSET);
    }
  },
};

export const EARLIEST: Fold = {
  start: Number.NaN,
  apply(results, groups, values, length, dayMs) {
    for (let at = 0; at < length; at++) {
      const timeMs = dayMs + (values[at] as number);
      if (!(timeMs >= (results[groups[at] as number] as number))) results[groups[at] as number] = timeMs;
    }
  },
};

export const LATEST: Fold = {
  start: Number.NaN,
  apply(results, groups, values, length, dayMs) {
    for (let at = 0; at < length; at++) {
      const timeMs = dayMs + (values[at] as number);
      if (!(timeMs <= (results[groups[at] as number] as number))) results[groups[at] as number] = timeMs;
    }
  },
};

/** A fold's results, for a number of groups that grows. */
export class Folded {
  #results = new Float64Array(0);

  constructor(readonly fold: Fold) {}

  resultsFor(groupCount: number): Float64Array {
    const old = this.#results;
    if (groupCount > old.length) {
      this.#results = new Float64Array(2 * groupCount).fill(this.fold.start, old.length);
      this.#results.set(old);
    }
    return this.#results;
  }
}
