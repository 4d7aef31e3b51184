import { on } from "node:events";
import { existsSync } from "node:fs";
import { Worker } from "node:worker_threads";

/** The build puts it beside the command line's bundle. Run from source, there is none, and reading stays on this thread. */
const THREAD_SCRIPT = new URL("./reader-thread.js", import.meta.url);
/** A smaller file is read before a thread would have started. */
const THREAD_WORTHY_BYTES = 1024 * 1024;
const THREAD_LIMITS = { maxYoungGenerationSizeMb: 48, maxOldGenerationSizeMb: 1024 };

export interface ReaderThread {
  worker: Worker;
  /** Its messages, and any error that ended it. */
  inbox: AsyncIterator<unknown[]>;
}

export function isWorthAThread(sizeBytes: number): boolean {
  return sizeBytes >= THREAD_WORTHY_BYTES && existsSync(THREAD_SCRIPT);
}

export function startReader(): ReaderThread {
  const worker = new Worker(THREAD_SCRIPT, { resourceLimits: THREAD_LIMITS });
  return { worker, inbox: on(worker, "message") };
}
