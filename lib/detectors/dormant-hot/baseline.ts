import { sumOf } from "../../collections";
import type { DestinationDay, FleetDay } from "../history";
import { median } from "../statistics";

export const BASELINE_DAYS = 28;
/** The days just before a window are left out where history allows, so that slow growth does not raise its own baseline. */
export const GAP_DAYS = 7;
const MIN_DAYS_BEFORE_GAP = 14;
/** With this many days to go by, the busiest is left out, so that one burst does not hide the next. */
const MIN_DAYS_TO_TRIM = 8;

type EvalName = string | null;

/** The days that a window is compared with, and how large the fleet was on them. The same for all domains. */
export class BaselineDays {
  readonly days: Set<number>;
  readonly fleetTasks: number;
  /** For each eval, its days and tasks. An eval that did not run on the baseline's days is judged by the days of the gap. */
  readonly evals = new Map<EvalName, { days: Set<number>; tasks: number }>();

  constructor(
    readonly fleet: ReadonlyMap<number, FleetDay>,
    earlierDays: readonly number[],
  ) {
    const gap = Math.max(0, Math.min(GAP_DAYS, earlierDays.length - MIN_DAYS_BEFORE_GAP));
    const days = earlierDays.slice(0, earlierDays.length - gap).slice(-BASELINE_DAYS);
    this.days = new Set(days);
    this.#addEvals(days, new Set());
    this.fleetTasks = sumOf(this.evals.values(), ({ tasks }) => tasks);
    this.#addEvals(earlierDays.slice(earlierDays.length - gap), new Set(this.evals.keys()));
  }

  #addEvals(days: readonly number[], except: ReadonlySet<EvalName>): void {
    for (const day of days) {
      for (const [name, tasks] of this.fleet.get(day) ?? []) {
        if (except.has(name)) continue;
        const known = this.evals.get(name) ?? { days: new Set(), tasks: 0 };
        this.evals.set(name, { days: known.days.add(day), tasks: known.tasks + tasks });
      }
    }
  }
}

/** A floor under a domain's usual tasks a day, which rules most domains out at far less cost than their baselines. */
export function leastDailyMean({ days, evals }: BaselineDays, series: readonly DestinationDay[]): number {
  let [sum, busiest] = [0, 0];
  for (const { day, tasks } of series) {
    if (!days.has(day)) continue;
    sum += tasks;
    busiest = Math.max(busiest, tasks);
  }
  return Math.max(0, sum - busiest * evals.size) / Math.max(1, days.size);
}

/** What one domain drew on a baseline's days. */
export class Baseline {
  /** Its tasks on those days, summed. */
  readonly tasks: number;
  readonly #byEval = new Map<EvalName, number>();
  readonly #byDay = new Map<number, number>();

  constructor(
    readonly basis: BaselineDays,
    series: readonly DestinationDay[],
  ) {
    const busiest = new Map<EvalName, number>();
    for (const { day, eval: name, tasks } of series) {
      if (basis.days.has(day)) this.#byDay.set(day, (this.#byDay.get(day) ?? 0) + tasks);
      const ofEval = basis.evals.get(name);
      if (!ofEval?.days.has(day)) continue;
      this.#byEval.set(name, (this.#byEval.get(name) ?? 0) + tasks);
      if (ofEval.days.size >= MIN_DAYS_TO_TRIM) busiest.set(name, Math.max(busiest.get(name) ?? 0, tasks));
    }
    const usual = Math.max(1, median([...this.#byDay.values()]));
    for (const [name, most] of busiest) this.#byEval.set(name, (this.#byEval.get(name) ?? 0) - Math.max(0, most - 3 * usual));
    this.tasks = sumOf(this.#byEval.values(), (tasks) => tasks);
  }

  /** The part of the fleet's tasks that came here. */
  get share(): number {
    return this.tasks / Math.max(1, this.basis.fleetTasks);
  }

  /** What some days would bring at the usual pace, or at that of their weekdays if that is more. */
  usualOn(days: readonly number[]): number {
    const mean = this.tasks / Math.max(1, this.basis.days.size);
    if (days.length >= 7) return mean * days.length;
    return sumOf(days, (day) => {
      const alike = [...this.basis.days].filter((other) => (day - other) % 7 === 0).map((other) => this.#byDay.get(other) ?? 0);
      return Math.max(mean, median(alike));
    });
  }

  /**
   * What the fleet's tasks predict, eval by eval, so that a large day or a periodic job is no surprise. One sighting is added to
   * the history, spread as the `visitors` are, since never having been seen does not make the rate zero.
   */
  predictedBy(fleetTasks: FleetDay, visitors: ReadonlyMap<EvalName, number>): number {
    const allVisitors = sumOf(visitors.values(), (count) => count);
    return sumOf(fleetTasks, ([name, tasks]) => {
      const unseen = (visitors.get(name) ?? 0) / (allVisitors || 1);
      const ofEval = this.basis.evals.get(name);
      if (!ofEval) return (tasks * (this.tasks + unseen)) / Math.max(1, this.basis.fleetTasks);
      return (tasks * ((this.#byEval.get(name) ?? 0) + unseen)) / ofEval.tasks;
    });
  }
}
