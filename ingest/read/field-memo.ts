import type { FieldKey } from "../parsers/line-cutter";

const SLOTS = 1 << 17;
const MAX_VALUES = SLOTS / 2;
const ARENA_WORDS = 1 << 20;
const MAX_KEY_WORDS = 128;
/** Whoever chooses the host names can make their hashes collide. That must cost no more than a miss. */
const MAX_PROBES = 16;

/** Remembers values by the exact bytes of some fields, without making a string of them. When full, it starts afresh. */
export class FieldMemo<Value> {
  /** Where each slot's record starts in the arena, or 0. */
  readonly #slots = new Int32Array(SLOTS);
  /** Records, end to end: the value's number, the key's length and the key's words. */
  readonly #arena = new Int32Array(ARENA_WORDS);
  #arenaEnd = 1;
  #values: Value[] = [];

  get(key: FieldKey): Value | undefined {
    const at = this.#slots[this.#slotOf(key)];
    return at ? this.#values[this.#arena[at] as number] : undefined;
  }

  add(key: FieldKey, value: Value): void {
    if (key.length > MAX_KEY_WORDS) return;
    if (this.#values.length >= MAX_VALUES || this.#arenaEnd + 2 + key.length > ARENA_WORDS) {
      this.#slots.fill(0);
      this.#arenaEnd = 1;
      this.#values = [];
    }
    const slot = this.#slotOf(key);
    if (slot === SLOTS) return;
    const arena = this.#arena;
    this.#slots[slot] = this.#arenaEnd;
    arena[this.#arenaEnd++] = this.#values.push(value) - 1;
    arena[this.#arenaEnd++] = key.length;
    for (let index = 0; index < key.length; index++) arena[this.#arenaEnd++] = key.words[index] as number;
  }

  /** The key's slot, or else a free one, or else one past the last. */
  #slotOf({ words, length, hash }: FieldKey): number {
    const arena = this.#arena;
    for (let probe = 0; probe < MAX_PROBES; probe++) {
      const slot = (hash + probe) & (SLOTS - 1);
      const at = this.#slots[slot] as number;
      if (at === 0) return slot;
      if (arena[at + 1] !== length) continue;
      let same = 0;
      while (same < length && arena[at + 2 + same] === words[same]) same++;
      if (same === length) return slot;
    }
    return SLOTS;
  }
}
