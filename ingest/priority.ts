import { getPriority, setPriority } from "node:os";

/** Everything waits for the thread that stores, and a person waits for pages. */
const NICENESS = { pages: 10, storing: 15 };

/** Lowers the calling thread's priority, or on systems other than Linux the process's. Idle cores are still used. */
export function givePrecedence(to: keyof typeof NICENESS): void {
  try {
    if (getPriority() < NICENESS[to]) setPriority(NICENESS[to]);
  } catch {
    // A sandbox may forbid it, and only speed depends on it.
  }
}
