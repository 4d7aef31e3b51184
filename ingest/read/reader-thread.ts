import { on } from "node:events";
import { type MessagePort, parentPort } from "node:worker_threads";
import { messageOf, UsageError } from "../../lib/errors";
import { Normaliser } from "../../lib/event/normalise";
import { AddressBook } from "../../lib/reconcile/address-book";
import { BatchMemory } from "./batch-memory";
import { eventSender } from "./entry-link";
import { readFile } from "./read-file";
import type { ReadJob } from "./read-log";
import type { FromThread, ThreadData, ToThread } from "./thread-messages";

/** Enough to keep both threads busy, in bounded memory. */
const BATCHES_AHEAD = 4;

const port = parentPort as MessagePort;
const inbox = on(port, "message");
const [{ settings, leases }] = (await inbox.next()).value as [ThreadData];
const normaliser = new Normaliser(settings, new AddressBook(leases));
const sendEvents = eventSender();
const memory = new BatchMemory();

async function receive(): Promise<ToThread> {
  const [message] = (await inbox.next()).value as [ToThread];
  if (message.type === "stored") memory.releaseOldest();
  return message;
}

function send(message: FromThread): void {
  port.postMessage(message);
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
    for await (const step of readFile(job, { normaliser, segments, allocate: memory.allocate })) {
      send(step.type === "batch" ? { ...step, batch: { ...step.batch, events: sendEvents(step.batch.events) } } : step);
      if (step.type === "batch") memory.lend(step.batch.events.numbers.buffer);
      while (memory.lent > BATCHES_AHEAD) await receive();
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
