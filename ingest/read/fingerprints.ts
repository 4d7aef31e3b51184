import { hash53, hashBytes } from "../../lib/event/hash";

const REMEMBERED_LINES = 8192;

let scratch = Buffer.alloc(4096);
let scratchView = new DataView(scratch.buffer);

function hashOf(line: string): number {
  // A UTF-16 unit takes at most three bytes.
  if (3 * line.length > scratch.length) {
    scratch = Buffer.alloc(6 * line.length);
    scratchView = new DataView(scratch.buffer);
  }
  return hashBytes(scratchView, 0, scratch.write(line));
}

/** By a line's hash: where it last stood, and how many identical lines came before that. */
type Sightings = Map<number, { position: number; earlier: number }>;

/**
 * Gives each line of a file an identity that follows from its text. Identical lines are separate requests, so they are numbered.
 * They bear the same time and therefore lie close together, which lets older lines be forgotten. Stored events are keyed by the
 * results, which must never change.
 */
export class Fingerprints {
  #position = 0;
  #recent: Sightings = new Map();
  #older: Sightings = new Map();

  of(line: string): number {
    const position = this.#position++;
    if (position % REMEMBERED_LINES === 0) [this.#older, this.#recent] = [this.#recent, new Map()];
    const hash = hashOf(line);
    const last = this.#recent.get(hash) ?? this.#older.get(hash);
    const earlier = last && position - last.position <= REMEMBERED_LINES ? last.earlier + 1 : 0;
    this.#recent.set(hash, { position, earlier });
    return earlier === 0 ? hash : hash53(`${hash} again`, earlier);
  }
}
