import { hash53, hashBytes } from "../../lib/event/hash";

const GENERATION_LINES = 1 << 13;
const SLOTS = GENERATION_LINES * 2;

let scratch = Buffer.alloc(4096);
let scratchView = new DataView(scratch.buffer);

/** Counts hashes in typed arrays, since a Map would allocate for each of them. */
class Generation {
  readonly #hashes = new Float64Array(SLOTS);
  readonly #counts = new Uint32Array(SLOTS);
  size = 0;

  #slotOf(hash: number): number {
    let slot = hash & (SLOTS - 1);
    while (this.#counts[slot] !== 0 && this.#hashes[slot] !== hash) slot = (slot + 1) & (SLOTS - 1);
    return slot;
  }

  countOf(hash: number): number {
    return this.#counts[this.#slotOf(hash)] as number;
  }

  set(hash: number, count: number): void {
    const slot = this.#slotOf(hash);
    if (this.#counts[slot] === 0) this.size++;
    this.#hashes[slot] = hash;
    this.#counts[slot] = count;
  }

  clear(): void {
    this.#counts.fill(0);
    this.size = 0;
  }
}

/**
 * Gives each line of a file an identity that follows from its text. Identical lines are separate requests, so they are numbered.
 * They bear the same time and therefore lie close together, which lets older lines be forgotten.
 */
export class Fingerprints {
  #recent = new Generation();
  #older: Generation | null = null;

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
    const earlier = this.#recent.countOf(hash) || (this.#older?.countOf(hash) ?? 0);
    if (this.#recent.size >= GENERATION_LINES) {
      [this.#older, this.#recent] = [this.#recent, this.#older ?? new Generation()];
      this.#recent.clear();
    }
    this.#recent.set(hash, earlier + 1);
    return earlier === 0 ? hash : hash53(`${hash} again`, earlier);
  }
}
