import type { FieldKey } from "../parsers/line-cutter";

const USUAL_RECORD_WORDS = 18;
const MAX_KEY_WORDS = 128;
/** Whoever chooses the host names can make their hashes collide. That must cost no more than a miss. */
const MAX_PROBES = 16;

/** Remembers values by the exact bytes of some fields, without making a string of them. When full, it starts afresh. */
export class FieldMemo<Value> {
  /** Where each slot's record starts in the arena, or 0. The last slot stays free, for keys that find no other. */
  readonly #slots: Int32Array;
  /** Records, end to end: the value's number, the key's length and the key's words. */
  readonly #arena: Int32Array;
  #arenaEnd = 1;
  #values: Value[] = [];

  constructor(private readonly maxValues: number) {
    this.#slots = new Int32Array(2 ** Math.ceil(Math.log2(2 * maxValues)) + 1);
    this.#arena = new Int32Array(maxValues * USUAL_RECORD_WORDS + MAX_KEY_WORDS);
  }

  get(key: FieldKey): Value | undefined {
    const at = this.#slots[this.#slotOf(key)];
    return at ? this.#values[this.#arena[at] as number] : undefined;
  }

  add(key: FieldKey, value: Value): void {
    if (key.length > MAX_KEY_WORDS) return;
    if (this.#values.length >= this.maxValues || this.#arenaEnd + 2 + key.length > this.#arena.length) {
      this.#slots.fill(0);
      this.#arenaEnd = 1;
      this.#values = [];
    }
    const slot = this.#slotOf(key);
    if (slot === this.#slots.length - 1) return;
    const arena = this.#arena;
    this.#slots[slot] = this.#arenaEnd;
    arena[this.#arenaEnd++] = this.#values.push(value) - 1;
    arena[this.#arenaEnd++] = key.length;
    for (let index = 0; index < key.length; index++) arena[this.#arenaEnd++] = key.words[index] as number;
  }

  /** The key's slot, or else a free one, or else the last. */
  #slotOf({ words, length, hash }: FieldKey): number {
    const arena = this.#arena;
    const last = this.#slots.length - 1;
    for (let probe = 0; probe < MAX_PROBES; probe++) {
      const slot = (hash + probe) & (last - 1);
      const at = this.#slots[slot] as number;
      if (at === 0) return slot;
      if (arena[at + 1] !== length) continue;
      let same = 0;
      while (same < length && arena[at + 2 + same] === words[same]) same++;
      if (same === length) return slot;
    }
    return last;
  }
}
