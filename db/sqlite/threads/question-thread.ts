import { on } from "node:events";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { messageOf } from "../../../lib/errors";
import { encodeScan } from "../../../lib/export/encode-events";
import type { EventReader } from "../../../lib/store/event-store";
import { openEventReader } from "../open-event-reader";
import type { ThreadAnswer, ThreadQuestion } from "./messages";

/** Holds the totals of a week, which the questions of one page read again and again. */
const CACHE_KIB = 16 * 1024;

const port = parentPort as MessagePort;
let reader: EventReader | undefined;

function resultOf(question: ThreadQuestion): Promise<unknown> {
  reader ??= openEventReader(workerData as string, CACHE_KIB).reader;
  if ("aggregate" in question) return reader.aggregate(question.aggregate);
  if ("encodeScan" in question) return encodeScan(reader, ...question.encodeScan);
  return "scan" in question ? reader.scan(question.scan) : reader.histogram(...question.histogram);
}

async function answer(question: ThreadQuestion): Promise<ThreadAnswer> {
  try {
    return { result: await resultOf(question) };
  } catch (error) {
    // The driver's errors lose their message between threads.
    return { failure: messageOf(error) };
  }
}

for await (const [question] of on(port, "message") as AsyncIterable<[ThreadQuestion]>) port.postMessage(await answer(question));
