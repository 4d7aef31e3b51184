import { once } from "node:events";
import { existsSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { configuredClickHouse } from "../../db/open-event-store";
import type { Workspace } from "../../db/workspace";
import type { DatedSignal } from "../../lib/detectors/episodes";
import type { Settings } from "../../lib/settings/settings";
import type { Docket } from "./judge";

export interface JudgeThreadData {
  path: string;
  settings: Settings;
}

export interface ClosableJudge {
  judge(docket: Docket): Promise<DatedSignal[] | null>;
  close(): Promise<void>;
}

/** The build puts it beside the command line's bundle. Run from source, there is none. */
const THREAD_SCRIPT = new URL("./judge-thread.js", import.meta.url);
const THREAD_LIMITS = { maxYoungGenerationSizeMb: 12 };

/** A judge that starts a thread when it is first asked. Null where it would not help: ClickHouse does the work in its own process. */
export function threadedJudge({ db, settings }: Workspace): ClosableJudge | null {
  if (db.$client.memory || configuredClickHouse(settings) || !existsSync(THREAD_SCRIPT)) return null;
  const workerData: JudgeThreadData = { path: db.$client.name, settings };
  let thread: { worker: Worker; ended: Promise<unknown> } | undefined;
  return {
    async judge(docket) {
      if (!thread) {
        const worker = new Worker(THREAD_SCRIPT, { workerData, resourceLimits: THREAD_LIMITS });
        thread = { worker, ended: new Promise((resolve) => worker.once("exit", resolve)) };
      }
      thread.worker.postMessage(docket);
      const [signals] = await once(thread.worker, "message");
      return signals;
    },
    async close() {
      thread?.worker.postMessage(null);
      await thread?.ended;
    },
  };
}
