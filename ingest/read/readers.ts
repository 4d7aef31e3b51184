import { setImmediate as nextTurn } from "node:timers/promises";
import type { Workspace } from "../../db/workspace";
import { InputError, UsageError } from "../../lib/errors";
import { Normaliser } from "../../lib/event/normalise";
import { AddressBook, type Lease } from "../../lib/reconcile/address-book";
import { eventReceiver } from "./entry-link";
import { readFile } from "./read-file";
import type { ReadContext, ReadJob, ReadStep } from "./read-log";
import { isWorthAThread, type ReaderThread, startReader } from "./start-reader";
import type { FromThread, ThreadData, ToThread } from "./thread-messages";

/** Reads logs for one workspace: large files on a second thread, so that parsing overlaps with storing. */
export class Readers {
  readonly context: ReadContext;
  #thread: (ReaderThread & { receiveEvents: ReturnType<typeof eventReceiver> }) | null = null;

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
    return isWorthAThread(sizeBytes) ? this.#readOnThread(job) : readFile(job, this.context);
  }

  async *#readOnThread(job: ReadJob): AsyncGenerator<ReadStep> {
    if (!this.#thread) {
      this.#thread = { ...startReader(), receiveEvents: eventReceiver() };
      this.#thread.worker.postMessage({ settings: this.workspace.settings, leases: this.leases } satisfies ThreadData);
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
