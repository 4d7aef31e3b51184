import { constants, getPriority, setPriority } from "node:os";
import { setFlagsFromString } from "node:v8";

/** Sets the process up for ingest. Call it before any thread starts. */
export function tuneProcess(): void {
  // By default a heap grows to several times what is in use before it is collected.
  setFlagsFromString("--heap-growing-percent=65");
  // The optimiser needs the same cores, and deep inlining costs it more than the code gains.
  setFlagsFromString("--max-inlined-bytecode-size-cumulative=200");
  lowerPriority();
}

/** Lets pages go first on a busy machine. Idle cores are still used. */
function lowerPriority(): void {
  const { PRIORITY_BELOW_NORMAL } = constants.priority;
  try {
    if (getPriority() < PRIORITY_BELOW_NORMAL) setPriority(PRIORITY_BELOW_NORMAL);
  } catch {
    // A sandbox may forbid it, and only speed depends on it.
  }
}
