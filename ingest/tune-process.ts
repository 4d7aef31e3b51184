import { readdirSync } from "node:fs";
import { constants, getPriority, setPriority } from "node:os";
import { setFlagsFromString } from "node:v8";

const { PRIORITY_BELOW_NORMAL } = constants.priority;
const HELPER_PRIORITY = PRIORITY_BELOW_NORMAL + 4;
const CALLER = 0;

let isTuned = false;

/** By default a heap grows to several times what is in use before it is collected. This holds for every thread. */
export function keepHeapsSmall(): void {
  setFlagsFromString("--heap-growing-percent=65");
}

/** Sets the process up for ingest. Call it before any thread starts. Later calls do nothing. */
export function tuneProcess(): void {
  if (isTuned) return;
  isTuned = true;
  keepHeapsSmall();
  // That alone would have the small heaps of the other threads collected every second.
  setFlagsFromString("--initial-old-space-size=80");
  // The optimiser needs the same cores, and deep inlining costs it more than the code gains.
  setFlagsFromString("--max-inlined-bytecode-size-cumulative=200");
  // Helpers of a short collection would only wait for a core, and the collection for them.
  setFlagsFromString("--no-parallel-scavenge");
  // Pages go first on a busy machine. Idle cores are still used.
  for (const thread of runningThreads()) lowerPriority(PRIORITY_BELOW_NORMAL, thread);
}

/** On Linux only later threads inherit a priority, and V8's collectors and optimisers have started already. */
function runningThreads(): number[] {
  try {
    return readdirSync("/proc/self/task").map(Number);
  } catch {
    return [CALLER];
  }
}

/** Lets the thread that stores go before this one, which would otherwise soon wait for it. Only Linux has a priority for each thread. */
export function yieldToStoring(): void {
  if (process.platform === "linux") lowerPriority(HELPER_PRIORITY, CALLER);
}

function lowerPriority(priority: number, thread: number): void {
  try {
    if (getPriority(thread) < priority) setPriority(thread, priority);
  } catch {
    // A sandbox may forbid it, and only speed depends on it.
  }
}
