import { on } from "node:events";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { openEventReader } from "../../db/sqlite/open-event-reader";
import { causeOf } from "../../db/write-failure";
import { createDayJudge, type Docket } from "./judge";
import type { JudgeThreadData } from "./threaded-judge";

/** Each commit by another connection empties the cache, so a large one would only take memory. */
const CACHE_KIB = 8 * 1024;

const port = parentPort as MessagePort;
const { path, settings } = workerData as JudgeThreadData;

try {
  const { reader, close } = openEventReader(path, CACHE_KIB);
  const judge = createDayJudge(reader, settings);
  for await (const [docket] of on(port, "message") as AsyncIterable<[Docket | null]>) {
    if (docket === null) break;
    port.postMessage(await judge(docket));
  }
  close();
} catch (error) {
  // The driver's errors lose their message between threads.
  throw new Error(`cannot run the detectors on ${path}: ${causeOf(error)}`);
}
