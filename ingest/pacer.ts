/** Runs recurring work no more often than an interval, and for no more than a share of the time. */
export class Pacer {
  #dueMs: number;

  constructor(
    private readonly intervalMs: number,
    private readonly share: number,
    firstDelayMs = intervalMs,
  ) {
    this.#dueMs = performance.now() + firstDelayMs;
  }

  async runIfDue(work: () => Promise<unknown>): Promise<void> {
    const startMs = performance.now();
    if (startMs < this.#dueMs) return;
    await work();
    const endMs = performance.now();
    this.#dueMs = Math.max(endMs + this.intervalMs, startMs + (endMs - startMs) / this.share);
  }
}
