import { on } from "node:events";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { messageOf, UsageError } from "../../lib/errors";
import { Normaliser } from "../../lib/event/normalise";
import { AddressBook } from "../../lib/reconcile/address-book";
import { yieldToStoring } from "../tune-process";
import { eventSender } from "./entry-link";
import { readFile } from "./read-file";
import type { ReadJob } from "./read-log";
import { buffersOf, type FromThread, type ThreadData, type ToThread } from "./thread-messages";

/** Enough to keep both threads busy, in bounded memory. */
const BATCHES_AHEAD = 4;

yieldToStoring();
const port = parentPort as MessagePort;
const inbox = on(port, "message");
const { settings, leases } = workerData as ThreadData;
const normaliser = new Normaliser(settings, new AddressBook(leases));
const sendEvents = eventSender();
let unstoredBatches = 0;

async function receive(): Promise<ToThread> {
  const [message] = (await inbox.next()).value as [ToThread];
  if (message.type === "stored") unstoredBatches--;
  return message;
}

function send(message: FromThread): void {
  port.postMessage(message, message.type === "batch" ? buffersOf(message.batch.events) : []);
}

async function segments(head: string) {
  send({ type: "ask", head });
  for (;;) {
    const message = await receive();
    if (message.type === "segments") return message.segments;
  }
}

async function read(job: ReadJob): Promise<void> {
  try {
    for await (const step of readFile(job, { normaliser, segments })) {
      send(step.type === "batch" ? { ...step, batch: { ...step.batch, events: sendEvents(step.batch.events) } } : step);
      if (step.type === "batch") unstoredBatches++;
      while (unstoredBatches > BATCHES_AHEAD) await receive();
    }
    send({ type: "done" });
  } catch (error) {
    send({ type: "failed", message: messageOf(error), isUsage: error instanceof UsageError });
  }
}

for (;;) {
  const message = await receive();
  if (message.type === "read") await read(message.job);
}
