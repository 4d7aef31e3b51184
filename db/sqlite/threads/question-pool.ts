import { on } from "node:events";
import { Worker } from "node:worker_threads";
import type { ThreadAnswer, ThreadNotice, ThreadQuestion } from "./messages";

const THREAD_LIMITS = { maxYoungGenerationSizeMb: 12 };

type NoticeListener = (notice: unknown) => void;

async function answerFrom(thread: Worker, onNotice?: NoticeListener): Promise<ThreadAnswer> {
  for await (const [message] of on(thread, "message", { close: ["exit"] }) as AsyncIterable<[ThreadAnswer | ThreadNotice]>) {
    if (!("notice" in message)) return message;
    onNotice?.(message.notice);
  }
  throw new Error("A thread ended without an answer.");
}

/** Threads that each answer one question at a time through a connection of their own. Idle ones let the process end. */
export class QuestionPool {
  /** A null stands for a thread that is yet to start. The last one is used first, since its caches are the warmest. */
  readonly #idle: (Worker | null)[];
  readonly #waiting: ((thread: Worker | null) => void)[] = [];

  constructor(
    private readonly script: string,
    private readonly databasePath: string,
    threads: number,
  ) {
    this.#idle = Array.from({ length: threads }, () => null);
  }

  async ask<Result>(question: ThreadQuestion, onNotice?: NoticeListener): Promise<Result> {
    const answer = await this.#answerOn(await this.#take(), question, onNotice);
    if ("failure" in answer) throw new Error(answer.failure);
    return answer.result as Result;
  }

  async #answerOn(taken: Worker | null, question: ThreadQuestion, onNotice?: NoticeListener): Promise<ThreadAnswer> {
    let thread = taken;
    try {
      thread ??= new Worker(this.script, { workerData: this.databasePath, resourceLimits: THREAD_LIMITS });
      thread.ref();
      thread.postMessage(question);
      const answer = await answerFrom(thread, onNotice);
      thread.unref();
      return answer;
    } catch (error) {
      // It could not start, or ran out of memory. The next question starts another.
      void thread?.terminate();
      thread = null;
      throw error;
    } finally {
      this.#giveBack(thread);
    }
  }

  #take(): Worker | null | Promise<Worker | null> {
    const thread = this.#idle.pop();
    return thread === undefined ? new Promise((resolve) => this.#waiting.push(resolve)) : thread;
  }

  #giveBack(thread: Worker | null): void {
    const next = this.#waiting.shift();
    if (next) next(thread);
    else this.#idle.push(thread);
  }

  /** Ends the idle threads. */
  async close(): Promise<void> {
    const threads = [...this.#idle];
    this.#idle.fill(null);
    await Promise.all(threads.map((thread) => thread?.terminate()));
  }
}
