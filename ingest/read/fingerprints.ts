import { hash53, hashBytes } from "../../lib/event/hash";

const REMEMBERED_LINES = 1 << 13;
const RING_MASK = REMEMBERED_LINES - 1;
const BUCKETS = REMEMBERED_LINES * 4;
const START_WORDS = 4;

const bucketOf = (hash: number) => hash & (BUCKETS - 1);

let scratch = Buffer.alloc(4096);
let scratchView = new DataView(scratch.buffer);

/**
 * Gives each line of a file an identity that follows from its text. Identical lines are separate requests, so they are numbered.
 * They bear the same time and therefore lie close together, which lets older lines be forgotten.
 */
export class Fingerprints {
  /** A ring of the latest lines: each one's hash, how many identical ones preceded it, and the last line before it in its bucket. */
  readonly #hashes = new Float64Array(REMEMBERED_LINES);
  readonly #repeats = new Uint32Array(REMEMBERED_LINES);
  readonly #previous = new Int32Array(REMEMBERED_LINES);
  readonly #latestIn = new Int32Array(BUCKETS);
  /** Lines are counted from beyond the ring's reach, so that an empty bucket names a forgotten line. The count may wrap around. */
  #line = REMEMBERED_LINES;
  #unlinked = 0;
  readonly #highestStart = new Uint32Array(START_WORDS);

  of(line: string): number {
    // A UTF-16 unit takes at most three bytes.
    if (3 * line.length > scratch.length) {
      scratch = Buffer.alloc(6 * line.length);
      scratchView = new DataView(scratch.buffer);
    }
    return this.ofBytes(scratchView, 0, scratch.write(line));
  }

  ofBytes(view: DataView, start: number, end: number): number {
    const hash = hashBytes(view, start, end);
    const earlier = this.#startsHighest(view, start, end) ? 0 : this.#countOf(hash);
    this.#line = (this.#line + 1) | 0;
    this.#hashes[this.#line & RING_MASK] = hash;
    this.#repeats[this.#line & RING_MASK] = earlier;
    if (this.#unlinked < REMEMBERED_LINES) this.#unlinked++;
    return earlier === 0 ? hash : hash53(`${hash} again`, earlier);
  }

  /** A line that sorts after all before it repeats none. Most lines that start with their time do, and a search would miss the cache. */
  #startsHighest(view: DataView, start: number, end: number): boolean {
    const highest = this.#highestStart;
    if (end - start < highest.byteLength) return false;
    let word = 0;
    while (word < START_WORDS && view.getUint32(start + 4 * word) === highest[word]) word++;
    if (word === START_WORDS || view.getUint32(start + 4 * word) < (highest[word] as number)) return false;
    for (; word < START_WORDS; word++) highest[word] = view.getUint32(start + 4 * word);
    return true;
  }

  #countOf(hash: number): number {
    this.#link();
    let lastAge = -1;
    for (let line = this.#latestIn[bucketOf(hash)] as number; ; line = this.#previous[line & RING_MASK] as number) {
      const age = (this.#line - line) | 0;
      if (age <= lastAge || age >= REMEMBERED_LINES) return 0;
      if (this.#hashes[line & RING_MASK] === hash) return (this.#repeats[line & RING_MASK] as number) + 1;
      lastAge = age;
    }
  }

  /** Puts the latest lines into their buckets. */
  #link(): void {
    for (; this.#unlinked > 0; this.#unlinked--) {
      const line = (this.#line + 1 - this.#unlinked) | 0;
      const bucket = bucketOf(this.#hashes[line & RING_MASK] as number);
      this.#previous[line & RING_MASK] = this.#latestIn[bucket] as number;
      this.#latestIn[bucket] = line;
    }
  }
}
