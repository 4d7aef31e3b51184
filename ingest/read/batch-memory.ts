import type { Allocator } from "../../lib/event/event-packer";

/** Enough for nearly every batch. Pages that are never written cost nothing. */
const MIN_BYTES = 8 * 1024 * 1024;

/**
 * The shared memory in which batches reach the thread that stores them. Buffers that are moved between threads count towards a full
 * collection on both sides, one for every few batches.
 */
export class BatchMemory {
  readonly #free: ArrayBufferLike[] = [];
  readonly #lent: ArrayBufferLike[] = [];

  readonly allocate: Allocator = (bytes) => {
    const buffer = this.#free.pop();
    return buffer && buffer.byteLength >= bytes ? buffer : new SharedArrayBuffer(Math.max(MIN_BYTES, 2 * bytes));
  };

  /** The number of batches that the other thread has yet to store. */
  get lent(): number {
    return this.#lent.length;
  }

  lend(buffer: ArrayBufferLike): void {
    this.#lent.push(buffer);
  }

  releaseOldest(): void {
    this.#free.push(...this.#lent.splice(0, 1));
  }
}
