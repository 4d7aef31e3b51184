import { setImmediate as nextTurn } from "node:timers/promises";
import { readDetectedDays } from "../../db/alerts/detected-days";
import type { Workspace } from "../../db/workspace";
import { dayOf, HOUR_MS } from "../../lib/time/periods";
import { followUpAlerts } from "../../usecases/alerts/follow-up";
import { type Backlog, detect, findBacklog } from "../analyse";
import type { ClosableJudge } from "./threaded-judge";

/** Each round has a fixed cost, whereas a long one holds up the reader. */
const MIN_NEW_EVENTS = 30_000;
const LONG_ROUND_EVENTS = 200_000;
/** Rounds get shorter towards the end of a log, since what is left after the last is judged with the other cores idle. */
const ROUNDS_LEFT = 6;
/** A request is logged when it ends, but belongs to the day on which it began. */
const LATE_MS = HOUR_MS;
const MIN_DAYS_TO_HALVE = 4;

/**
 * Judges the days that a long log has left behind, while the rest is still being stored. A day that changes after all gets a new
 * revision and is judged again, so the outcome is that of one analysis at the end. Hold the writer lock throughout.
 */
export class AnalysisAhead {
  #newEvents = 0;
  #openDay: number | null = null;
  #lastJudgedDay: number | null = null;
  #judging: Promise<void> | null = null;
  #failure: { error: unknown } | null = null;

  constructor(
    private readonly workspace: Workspace,
    private readonly judge: ClosableJudge,
    private readonly minNewEvents = MIN_NEW_EVENTS,
  ) {}

  get hasBegun(): boolean {
    return this.#lastJudgedDay !== null;
  }

  /**
   * Call it after each batch of the last log. An earlier log's days would be judged without what the others say about them.
   * Says whether it settled any days.
   */
  async onStored(events: number, reachedMs: number, eventsLeft = 0): Promise<boolean> {
    // A round that ended during the batch would otherwise be noticed only after the next.
    if (this.#judging) await nextTurn();
    if (this.#failure) throw this.#failure.error;
    this.#newEvents += events;
    const openDay = dayOf(reachedMs - LATE_MS);
    this.#openDay ??= openDay;
    if (this.#judging || openDay <= this.#openDay || this.#newEvents < this.#roundEvents(eventsLeft)) return false;
    const { db, store } = this.workspace;
    // Where later days are known, they tell of other logs, and judging only the earlier ones would withdraw their alerts for a while.
    const isAtEnd =
      (await store.days()).every(({ day }) => day <= dayOf(reachedMs + LATE_MS)) &&
      [...readDetectedDays(db).keys()].every((day) => day < openDay);
    if (!isAtEnd) return false;
    this.#openDay = openDay;
    this.#newEvents = 0;

    await this.#startJudging(openDay);
    return true;
  }

  #roundEvents(eventsLeft: number): number {
    // A long log's first round comes at once, so that the judge starts up while the reader is still slow and a core is idle.
    if (!this.hasBegun && eventsLeft > LONG_ROUND_EVENTS) return 0;
    return Math.max(this.minNewEvents, Math.min(LONG_ROUND_EVENTS, eventsLeft / ROUNDS_LEFT));
  }

  /** Does what is left of `analyse`. */
  async finish(): Promise<void> {
    const { store } = this.workspace;
    const left = (await store.days()).filter(({ day }) => day > (this.#lastJudgedDay ?? day));
    // In two halves, so that the second is totalled while the first is judged.
    const halfway = left.length >= MIN_DAYS_TO_HALVE ? left[left.length >> 1]?.day : undefined;
    for (const beforeDay of halfway === undefined ? [undefined] : [halfway, undefined]) {
      await store.settle({ beforeDay });
      await this.#judged();
      await this.#startJudging(beforeDay);
    }
    await this.#judged();
    await followUpAlerts(this.workspace, Date.now());
  }

  async #startJudging(beforeDay: number | undefined): Promise<void> {
    const backlog = await findBacklog(this.workspace, { beforeDay });
    if (!backlog) return;
    this.#judging = this.#detect(backlog)
      .catch((error: unknown) => {
        this.#failure = { error };
      })
      .finally(() => {
        this.#judging = null;
      });
  }

  async #judged(): Promise<void> {
    await this.#judging;
    if (this.#failure) throw this.#failure.error;
  }

  async close(): Promise<void> {
    await this.#judging;
    await this.judge.close();
  }

  #detect(backlog: Backlog): Promise<void> {
    const goesOn = this.#lastJudgedDay !== null && backlog.firstDay > this.#lastJudgedDay;
    this.#lastJudgedDay = backlog.days.at(-1)?.day ?? backlog.firstDay;
    return detect(this.workspace, backlog, this.judge.judge, goesOn);
  }
}
