import { hash53, hashBytes } from "../../lib/event/hash";

const REMEMBERED_LINES = 1 << 13;
const BUCKETS = REMEMBERED_LINES * 4;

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
    const line = (this.#line + 1) | 0;
    const bucket = hash & (BUCKETS - 1);
    const latest = this.#latestIn[bucket] as number;
    let earlier = 0;
    for (let other = latest, lastAge = 0; ; other = this.#previous[other & (REMEMBERED_LINES - 1)] as number) {
      const age = (line - other) | 0;
      if (age <= lastAge || age > REMEMBERED_LINES) break;
      lastAge = age;
      if (this.#hashes[other & (REMEMBERED_LINES - 1)] !== hash) continue;
      earlier = (this.#repeats[other & (REMEMBERED_LINES - 1)] as number) + 1;
      break;
    }
    const at = line & (REMEMBERED_LINES - 1);
    this.#hashes[at] = hash;
    this.#repeats[at] = earlier;
    this.#previous[at] = latest;
    this.#latestIn[bucket] = line;
    this.#line = line;
    return earlier === 0 ? hash : hash53(`${hash} again`, earlier);
  }
}
