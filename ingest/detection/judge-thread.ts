import { on } from "node:events";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { openEventReader } from "../../db/sqlite/open-event-reader";
import { yieldToStoring } from "../tune-process";
import { createDayJudge, type Docket } from "./judge";
import type { JudgeThreadData } from "./threaded-judge";

yieldToStoring();
const port = parentPort as MessagePort;
const { path, settings } = workerData as JudgeThreadData;
const { reader, close } = openEventReader(path);
const judge = createDayJudge(reader, settings);

for await (const [docket] of on(port, "message") as AsyncIterable<[Docket | null]>) {
  if (docket === null) break;
  port.postMessage(await judge(docket));
}
close();
