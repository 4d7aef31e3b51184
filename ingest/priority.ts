import { constants, getPriority, setPriority } from "node:os";

/** Lets pages go first on a busy machine. Threads that start later inherit it, and idle cores are still used. */
export function lowerPriority(): void {
  const { PRIORITY_BELOW_NORMAL } = constants.priority;
  try {
    if (getPriority() < PRIORITY_BELOW_NORMAL) setPriority(PRIORITY_BELOW_NORMAL);
  } catch {
    // A sandbox may forbid it, and only speed depends on it.
  }
}
