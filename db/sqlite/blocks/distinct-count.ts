/** Counts the distinct members of numbered groups. Members are ids below a known limit. */
export interface DistinctCount {
  add(groups: Int32Array, members: Int32Array, length: number): void;
  counts(groupCount: number): Float64Array;
}

/** For rows in which a member never returns to a group that it has left. It keeps nothing of them. */
export class OrderedCount implements DistinctCount {
  /** Each member's last group, plus one. */
  readonly #marks: Int32Array;
  /** A group's number, once for each of its members. */
  readonly #found: number[] = [];

  constructor(memberLimit: number) {
    this.#marks = new Int32Array(memberLimit);
  }

  add(groups: Int32Array, members: Int32Array, length: number): void {
    const marks = this.#marks;
    for (let at = 0; at < length; at++) {
      const group = groups[at] as number;
      const member = members[at] as number;
      if (marks[member] === group + 1) continue;
      marks[member] = group + 1;
      this.#found.push(group);
    }
  }

  counts(groupCount: number): Float64Array {
    const counts = new Float64Array(groupCount);
    for (const group of this.#found) (counts[group] as number)++;
    return counts;
  }
}

/** Neighbouring groups share a bucket, so that a row is filed in one of few places, which stay in the processor's cache. */
const BUCKET_BITS = 5;
const GROUPS_IN_BUCKET = 1 << BUCKET_BITS;
const FIRST_BUCKET_LENGTH = 64;

/** For rows in any order. It keeps four bytes of each, and counts a bucket at a time with a bit for each member and group. */
export class BucketedCount implements DistinctCount {
  /** Each entry holds a member in its high bits and the group's place in the bucket in its low ones. */
  readonly #buckets: Int32Array[] = [];
  readonly #lengths: number[] = [];

  constructor(private readonly memberLimit: number) {
    if (memberLimit > 2 ** (32 - BUCKET_BITS)) throw new RangeError("There are too many runs or destinations to count.");
  }

  add(groups: Int32Array, members: Int32Array, length: number): void {
    const [buckets, lengths] = [this.#buckets, this.#lengths];
    for (let at = 0; at < length; at++) {
      const group = groups[at] as number;
      const index = group >> BUCKET_BITS;
      if (index >= buckets.length || lengths[index] === (buckets[index] as Int32Array).length) this.#makeRoom(index);
      (buckets[index] as Int32Array)[(lengths[index] as number)++] =
        ((members[at] as number) << BUCKET_BITS) | (group & (GROUPS_IN_BUCKET - 1));
    }
  }

  #makeRoom(index: number): void {
    const full = this.#buckets[index];
    if (full) {
      this.#buckets[index] = new Int32Array(2 * full.length);
      this.#buckets[index].set(full);
    }
    while (this.#buckets.length <= index) {
      this.#buckets.push(new Int32Array(FIRST_BUCKET_LENGTH));
      this.#lengths.push(0);
    }
  }

  counts(groupCount: number): Float64Array {
    const counts = new Int32Array(groupCount);
    const seen = new Int32Array(this.#buckets.length > 0 ? this.memberLimit : 0);
    for (const [index, bucket] of this.#buckets.entries()) {
      countBucket(bucket, this.#lengths[index] as number, seen, counts.subarray(index * GROUPS_IN_BUCKET));
    }
    return new Float64Array(counts);
  }
}

/** Leaves `seen` as empty as it found it. */
function countBucket(entries: Int32Array, length: number, seen: Int32Array, counts: Int32Array): void {
  for (let at = 0; at < length; at++) {
    const member = (entries[at] as number) >>> BUCKET_BITS;
    const group = (entries[at] as number) & (GROUPS_IN_BUCKET - 1);
    const groups = seen[member] as number;
    (counts[group] as number) += ~(groups >> group) & 1;
    seen[member] = groups | (1 << group);
  }
  if (length > seen.length / 16) seen.fill(0);
  else for (let at = 0; at < length; at++) seen[(entries[at] as number) >>> BUCKET_BITS] = 0;
}
