import type { EventKey } from "../../lib/event/event";

/** Entries by their event's key, without building a string for each. */
export class KeyMap<Entry extends EventKey> {
  readonly #entries = new Map<number | string, Entry>();

  constructor(entries: Iterable<Entry> = []) {
    for (const entry of entries) this.set(entry);
  }

  get(key: EventKey): Entry | undefined {
    return this.#entries.get(this.#placeOf(key));
  }

  set(entry: Entry): void {
    this.#entries.set(this.#placeOf(entry), entry);
  }

  values(): Iterable<Entry> {
    return this.#entries.values();
  }

  /** A small integer, unless another key has taken it. */
  #placeOf({ timeMs, fingerprint }: EventKey): number | string {
    const place = (timeMs ^ fingerprint) & 0x3fffffff;
    const holder = this.#entries.get(place);
    return !holder || (holder.timeMs === timeMs && holder.fingerprint === fingerprint) ? place : `${timeMs} ${fingerprint}`;
  }
}
