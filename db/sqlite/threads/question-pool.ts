import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { ThreadAnswer, ThreadQuestion } from "./messages";

const THREAD_LIMITS = { maxYoungGenerationSizeMb: 12 };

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

  async ask<Result>(question: ThreadQuestion): Promise<Result> {
    const answer = await this.#answerOn(await this.#take(), question);
    if ("failure" in answer) throw new Error(answer.failure);
    return answer.result as Result;
  }

  async #answerOn(taken: Worker | null, question: ThreadQuestion): Promise<ThreadAnswer> {
    let thread = taken;
    try {
      thread ??= new Worker(this.script, { workerData: this.databasePath, resourceLimits: THREAD_LIMITS });
      thread.ref();
      thread.postMessage(question);
      const [answer] = await once(thread, "message");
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
