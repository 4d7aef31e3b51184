import { MINUTE_MS } from "../time/periods";

export const MAX_FAILURES = 10;
export const FAILURE_WINDOW_MS = 5 * MINUTE_MS;
const MAX_CLIENTS = 10_000;

/**
 * Counts failed sign-ins by client, in a window that opens with the first. Tokens are too long to guess, so this is there to
 * keep a flood out of the log, and never stands in the way of a valid one.
 */
export class FailureLimiter {
  private readonly windows = new Map<string, { endsMs: number; failures: number }>();

  /** Zero for a client that may try now. */
  waitMs(client: string, nowMs: number): number {
    const window = this.windows.get(client);
    return window && window.failures >= MAX_FAILURES ? Math.max(0, window.endsMs - nowMs) : 0;
  }

  recordFailure(client: string, nowMs: number): void {
    // The map's order is the order in which windows end.
    for (const [oldest, { endsMs }] of this.windows) {
      if (endsMs > nowMs && this.windows.size <= MAX_CLIENTS) break;
      this.windows.delete(oldest);
    }
    const window = this.windows.get(client) ?? { endsMs: nowMs + FAILURE_WINDOW_MS, failures: 0 };
    window.failures++;
    this.windows.set(client, window);
  }
}
