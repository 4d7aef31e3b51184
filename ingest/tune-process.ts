import { constants, getPriority, setPriority } from "node:os";
import { setFlagsFromString } from "node:v8";

const { PRIORITY_BELOW_NORMAL } = constants.priority;
const HELPER_PRIORITY = PRIORITY_BELOW_NORMAL + 4;

/** Sets the process up for ingest. Call it before any thread starts. */
export function tuneProcess(): void {
  // By default a heap grows to several times what is in use before it is collected.
  setFlagsFromString("--heap-growing-percent=65");
  // That alone would have the small heaps of the other threads collected every second.
  setFlagsFromString("--initial-old-space-size=80");
  // The optimiser needs the same cores, and deep inlining costs it more than the code gains.
  setFlagsFromString("--max-inlined-bytecode-size-cumulative=200");
  // Pages go first on a busy machine. Idle cores are still used.
  lowerPriority(PRIORITY_BELOW_NORMAL);
}

/** Lets the thread that stores go before this one, which would otherwise soon wait for it. Only Linux has a priority for each thread. */
export function yieldToStoring(): void {
  if (process.platform === "linux") lowerPriority(HELPER_PRIORITY);
}

function lowerPriority(priority: number): void {
  try {
    if (getPriority() < priority) setPriority(priority);
  } catch {
    // A sandbox may forbid it, and only speed depends on it.
  }
}
