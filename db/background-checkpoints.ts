import { existsSync } from "node:fs";
import { Worker } from "node:worker_threads";
import type { Database } from "./database";

/** The build puts it beside the command line's bundle. Run from source, there is none. */
const THREAD_SCRIPT = new URL("./checkpoint-thread.js", import.meta.url);

/**
 * Copies the write-ahead log into the database on a thread of its own, until the function that it gives is called. The writer's own
 * checkpoints then find little to do, and seldom wait for the disk.
 */
export function checkpointInBackground({ $client: sqlite }: Database): () => Promise<void> {
  if (sqlite.memory || !existsSync(THREAD_SCRIPT)) return async () => {};
  const worker = new Worker(THREAD_SCRIPT, { workerData: sqlite.name });
  // Without the thread the writer does the work itself, and reports a fault such as a full disk.
  worker.on("error", () => {});
  const ended = new Promise((resolve) => worker.once("exit", resolve));
  return async () => {
    worker.postMessage("stop");
    await ended;
  };
}
