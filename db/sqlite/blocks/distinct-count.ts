/** Counts the distinct members of numbered groups. Members are ids below a known limit. */
export interface DistinctCount {
  add(groups: Int32Array, members: Int32Array, length: number): void;
  /** Adds each group's count to its place in `counts`. */
  addTo(counts: Float64Array): void;
}

/** For visits in which a member never returns to a group that it has left. It needs no memory for them. */
export class OrderedCount implements DistinctCount {
  /** Each member's last group, plus one. */
  readonly #lastGroups: Int32Array;
  /** A group's number, once for each of its members. */
  readonly #found: number[] = [];

  constructor(memberLimit: number) {
    this.#lastGroups = new Int32Array(memberLimit);
  }

  add(groups: Int32Array, members: Int32Array, length: number): void {
    const lastGroups = this.#lastGroups;
    for (let at = 0; at < length; at++) {
      const group = groups[at] as number;
      const member = members[at] as number;
      if (lastGroups[member] === group + 1) continue;
      lastGroups[member] = group + 1;
      this.#found.push(group);
    }
  }

  addTo(counts: Float64Array): void {
    for (const group of this.#found) (counts[group] as number)++;
  }
}

/** For visits in any order. It keeps twelve bytes for each, and brings them into the order of their groups by counting. */
export class SortingCount implements DistinctCount {
  readonly #chunks: [groups: Int32Array, members: Int32Array][] = [];

  constructor(private readonly memberLimit: number) {}

  add(groups: Int32Array, members: Int32Array, length: number): void {
    this.#chunks.push([groups.slice(0, length), members.slice(0, length)]);
  }

  addTo(counts: Float64Array): void {
    const bounds = new Int32Array(counts.length + 1);
    for (const [groups] of this.#chunks) countSizes(groups, bounds);
    for (let group = 1; group < bounds.length; group++) (bounds[group] as number) += bounds[group - 1] as number;
    const sorted = new Int32Array(bounds[counts.length] as number);
    // Each group fills from its end, after which `bounds` holds the starts.
    for (const [groups, members] of this.#chunks) distribute(groups, members, bounds, sorted);

    const lastGroups = new Int32Array(this.memberLimit);
    for (let group = 0; group < counts.length; group++) {
      (counts[group] as number) += countNew(sorted, bounds[group] as number, bounds[group + 1] as number, lastGroups, group + 1);
    }
  }
}

function countSizes(groups: Int32Array, sizes: Int32Array): void {
  for (let at = 0; at < groups.length; at++) (sizes[groups[at] as number] as number)++;
}

function distribute(groups: Int32Array, members: Int32Array, ends: Int32Array, sorted: Int32Array): void {
  for (let at = 0; at < groups.length; at++) sorted[--(ends[groups[at] as number] as number)] = members[at] as number;
}

function countNew(members: Int32Array, start: number, end: number, marks: Int32Array, mark: number): number {
  let count = 0;
  for (let at = start; at < end; at++) {
    const member = members[at] as number;
    if (marks[member] !== mark) count++;
    marks[member] = mark;
  }
  return count;
}
