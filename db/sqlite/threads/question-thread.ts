import { on } from "node:events";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { messageOf } from "../../../lib/errors";
import { encodeScan } from "../../../lib/export/encode-events";
import { openEventReader, type SqliteEventReader } from "../open-event-reader";
import type { ThreadAnswer, ThreadNotice, ThreadQuestion } from "./messages";

/** Holds the totals of a week, which the questions of one page read again and again. */
const CACHE_KIB = 16 * 1024;

const port = parentPort as MessagePort;
let reader: SqliteEventReader | undefined;

/** The result, and the memory that it takes with it. */
async function resultOf(question: ThreadQuestion): Promise<[result: unknown, moved?: ArrayBuffer[]]> {
  reader ??= openEventReader(workerData as string, CACHE_KIB).reader;
  if ("aggregate" in question) return [await reader.aggregate(question.aggregate)];
  if ("histogram" in question) return [await reader.histogram(...question.histogram)];
  if ("scanRows" in question) return [await reader.scanRows(question.scanRows)];
  const page = await encodeScan(reader, ...question.encodeScan);
  send({ notice: page.resumeAfter });
  const bytes = await page.bytes();
  return [bytes, [bytes.buffer]];
}

function send(message: ThreadAnswer | ThreadNotice, moved?: ArrayBuffer[]): void {
  port.postMessage(message, moved);
}

for await (const [question] of on(port, "message") as AsyncIterable<[ThreadQuestion]>) {
  try {
    const [result, moved] = await resultOf(question);
    send({ result }, moved);
  } catch (error) {
    // The driver's errors lose their message between threads.
    send({ failure: messageOf(error) });
  }
}
