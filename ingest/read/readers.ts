import { on } from "node:events";
import { existsSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import type { Workspace } from "../../db/workspace";
import { InputError, UsageError } from "../../lib/errors";
import { Normaliser } from "../../lib/event/normalise";
import { AddressBook, type Lease } from "../../lib/reconcile/address-book";
import { eventReceiver } from "./entry-link";
import { readFile } from "./read-file";
import type { ReadContext, ReadJob, ReadStep } from "./read-log";
import type { FromThread, ThreadData, ToThread } from "./thread-messages";

/** The build puts it beside the command line's bundle. Run from source, there is none, and reading stays on this thread. */
const THREAD_SCRIPT = new URL("./reader-thread.js", import.meta.url);
/** A smaller file is read before a thread would have started. */
const THREAD_WORTHY_BYTES = 1024 * 1024;
const THREAD_LIMITS = { maxYoungGenerationSizeMb: 48, maxOldGenerationSizeMb: 1024 };

/** Reads logs for one workspace: large files on a second thread, so that parsing overlaps with storing. */
export class Readers {
  readonly context: ReadContext;
  #thread: { worker: Worker; inbox: AsyncIterator<unknown[]>; receiveEvents: ReturnType<typeof eventReceiver> } | null = null;

  private constructor(
    private readonly workspace: Workspace,
    private readonly leases: Lease[],
  ) {
    const normaliser = new Normaliser(workspace.settings, new AddressBook(leases));
    this.context = { normaliser, segments: (head) => workspace.store.segments(head) };
  }

  /** Runs that are imported later are tied to their events by the analysis. */
  static async open(workspace: Workspace): Promise<Readers> {
    const runs = (await workspace.store.runs({})).filter(({ clientIp }) => clientIp !== null);
    return new Readers(
      workspace,
      runs.map(({ run, clientIp, startedMs, endedMs }) => ({ run, clientIp, startedMs, endedMs })),
    );
  }

  /** A batch's events are valid only until the next step is asked for. */
  read(job: ReadJob, sizeBytes: number): AsyncGenerator<ReadStep> {
    return sizeBytes >= THREAD_WORTHY_BYTES && existsSync(THREAD_SCRIPT) ? this.#readOnThread(job) : readFile(job, this.context);
  }

  async *#readOnThread(job: ReadJob): AsyncGenerator<ReadStep> {
    if (!this.#thread) {
      const workerData: ThreadData = { settings: this.workspace.settings, leases: this.leases };
      const worker = new Worker(THREAD_SCRIPT, { workerData, resourceLimits: THREAD_LIMITS });
      this.#thread = { worker, inbox: on(worker, "message"), receiveEvents: eventReceiver() };
    }
    const { worker, inbox, receiveEvents } = this.#thread;
    const send = (message: ToThread) => worker.postMessage(message);
    let isIdle = false;
    send({ type: "read", job });
    try {
      for (;;) {
        const [message] = (await inbox.next()).value as [FromThread];
        isIdle = message.type === "done" || message.type === "failed";
        if (message.type === "done") return;
        if (message.type === "failed") throw new (message.isUsage ? UsageError : InputError)(message.message);
        if (message.type === "ask") send({ type: "segments", segments: await this.context.segments(message.head) });
        else if (message.type !== "batch") yield message;
        else {
          yield { type: "batch", batch: { ...message.batch, events: receiveEvents(message.batch.events) } };
          send({ type: "stored" });
          // While this thread is the slower one, the reader's messages would keep timers, signals and other threads from their turn.
          await nextTurn();
        }
      }
    } finally {
      if (!isIdle) await this.close();
    }
  }

  async close(): Promise<void> {
    const worker = this.#thread?.worker;
    this.#thread = null;
    await worker?.terminate();
  }
}
