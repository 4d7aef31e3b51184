/** An entry, and its number in the last batch that used it. */
export interface Slot<Entry> {
  readonly entry: Entry;
  batch: number;
  index: number;
}

/** A repeated entry costs only a lookup in the store, whereas a host with a thousand addresses would make each search long. */
const MAX_CANDIDATES = 48;
/** How many entries each step remembers. Runs come and go, whereas hosts return. */
export const REMEMBERED = { senders: 8000, endpoints: 60_000, outcomes: 2000 } as const;

/**
 * Numbers the distinct entries of each batch. An entry stays the same object from batch to batch, so that later steps can remember
 * it by identity. No key is built for an event: one field finds the few candidates to compare.
 */
export class Entries<Entry, Event> {
  readonly #candidates = new Map<string | null, Slot<Entry>[]>();
  #slots = 0;
  #last: Slot<Entry> | null = null;
  #used: Entry[] = [];
  #batch = 0;

  constructor(
    private readonly maxSlots: number,
    private readonly matches: (entry: Entry, event: Event, origin: string | null) => boolean,
    private readonly extract: (event: Event, origin: string | null) => Entry,
  ) {}

  slotOf(key: string | null, event: Event, origin: string | null = null): Slot<Entry> {
    // Requests come in bursts, and comparing is cheaper than hashing a fresh string.
    if (!this.#last || !this.matches(this.#last.entry, event, origin)) this.#last = this.#find(key, event, origin);
    return this.#last;
  }

  indexOf(slot: Slot<Entry>): number {
    if (slot.batch !== this.#batch) {
      slot.batch = this.#batch;
      slot.index = this.#used.push(slot.entry) - 1;
    }
    return slot.index;
  }

  /** Gives the batch's entries, and starts the next batch. */
  take(): Entry[] {
    const used = this.#used;
    this.#used = [];
    this.#batch++;
    if (this.#slots > this.maxSlots) {
      this.#candidates.clear();
      this.#slots = 0;
    }
    return used;
  }

  #find(key: string | null, event: Event, origin: string | null): Slot<Entry> {
    const candidates = this.#candidates.get(key);
    if (candidates) for (const slot of candidates) if (this.matches(slot.entry, event, origin)) return slot;
    const slot = { entry: this.extract(event, origin), batch: -1, index: 0 };
    this.#slots++;
    if (candidates && candidates.length <= MAX_CANDIDATES) candidates.push(slot);
    else this.#candidates.set(key, [slot]);
    return slot;
  }
}
