/** Counts the distinct members of numbered groups. Members are ids below a known limit. */
export interface DistinctCount {
  add(groups: Int32Array, members: Int32Array, length: number): void;
  counts(groupCount: number): Float64Array;
}

/** For visits in which a member never returns to a group that it has left. It keeps nothing of them. */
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

/** Neighbouring groups share a bucket, so that a visit is filed in one of few places, which stay in the processor's cache. */
const BUCKET_BITS = 7;
const GROUPS_IN_BUCKET = 1 << BUCKET_BITS;
const FIRST_BUCKET_LENGTH = 64;

/** The visits of some groups, in the order in which they came. */
class Bucket {
  length = 0;
  groups = new Uint8Array(FIRST_BUCKET_LENGTH);
  members = new Int32Array(FIRST_BUCKET_LENGTH);

  add(group: number, member: number): void {
    if (this.length === this.groups.length) this.#grow();
    this.groups[this.length] = group & (GROUPS_IN_BUCKET - 1);
    this.members[this.length++] = member;
  }

  #grow(): void {
    const { groups, members } = this;
    this.groups = new Uint8Array(2 * groups.length);
    this.groups.set(groups);
    this.members = new Int32Array(2 * members.length);
    this.members.set(members);
  }
}

const WORDS_PER_MEMBER = GROUPS_IN_BUCKET / 32;

/** For visits in any order. It keeps five bytes of each, and counts a bucket at a time with a bit for each member and group. */
export class BucketedCount implements DistinctCount {
  readonly #buckets: Bucket[] = [];

  constructor(private readonly memberLimit: number) {}

  add(groups: Int32Array, members: Int32Array, length: number): void {
    const buckets = this.#buckets;
    for (let at = 0; at < length; at++) {
      const group = groups[at] as number;
      while (buckets.length <= group >> BUCKET_BITS) buckets.push(new Bucket());
      (buckets[group >> BUCKET_BITS] as Bucket).add(group, members[at] as number);
    }
  }

  counts(groupCount: number): Float64Array {
    const counts = new Float64Array(groupCount);
    const seen = new Int32Array(this.#buckets.length > 0 ? this.memberLimit * WORDS_PER_MEMBER : 0);
    for (const [index, bucket] of this.#buckets.entries()) countBucket(bucket, seen, counts.subarray(index * GROUPS_IN_BUCKET));
    return counts;
  }
}

/** Leaves `seen` as empty as it found it. */
function countBucket({ groups, members, length }: Bucket, seen: Int32Array, counts: Float64Array): void {
  for (let at = 0; at < length; at++) {
    const group = groups[at] as number;
    const word = (members[at] as number) * WORDS_PER_MEMBER + (group >> 5);
    (counts[group] as number) += ~((seen[word] as number) >> group) & 1;
    (seen[word] as number) |= 1 << group;
  }
  for (let at = 0; at < length; at++) seen[(members[at] as number) * WORDS_PER_MEMBER + ((groups[at] as number) >> 5)] = 0;
}
