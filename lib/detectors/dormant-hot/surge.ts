import { sumOf } from "../../collections";
import type { Row } from "../../store/query";
import type { Arrival, FleetDay } from "../history";
import type { DetectionSettings } from "../registry";
import { taskOf } from "../signal";
import { chanceOfAtLeast } from "../statistics";
import type { Baseline } from "./baseline";

/** With 20,000 domains judged over several windows every day, chance alone would pass this less than once a month. */
const MAX_CHANCE = 1e-7;
/** A window must be alive on the day that it fires. */
export const MIN_TASKS_TODAY = 2;

export type Visit = Row<"dayMs" | "actor" | "run" | "eval" | "task", "firstMs"> & { firstMs: number };

export interface Window {
  /** The active days that it covers, the last being the day under review. */
  days: number[];
  baseline: Baseline;
  /** The fleet's tasks on those days, except the last. */
  fleetBefore: FleetDay;
}

export interface Surge {
  atMs: number;
  /** Each visitor's first visit of each day, up to `atMs`. */
  visits: Visit[];
  tasks: number;
  tasksByEval: Map<string | null, number>;
  expected: number;
  window: Window;
}

const NO_VISITORS = new Map<string | null, number>();

/** A test on daily totals that every surge passes. */
export function maySurge(
  tasks: number,
  { days, baseline, fleetBefore }: Window,
  settings: DetectionSettings["dormant_hot"],
): boolean {
  if (baseline.share > settings.max_usual_share) return false;
  const least = Math.max(baseline.usualOn(days), baseline.predictedBy(fleetBefore, NO_VISITORS));
  return tasks >= settings.min_ratio * least && (least === 0 || chanceOfAtLeast(tasks, least, baseline.tasks + 1) <= MAX_CHANCE);
}

/** The first moment of the last day at which a window has drawn `factor` times what counts as a surge. */
export function findSurge(
  visits: readonly Visit[],
  window: Window,
  today: { fromMs: number; arrivals: readonly Arrival[] },
  settings: DetectionSettings["dormant_hot"],
  factor: number,
): Surge | null {
  const { baseline, days } = window;
  const usual = baseline.usualOn(days);
  const tasks = new Set<string>();
  const tasksToday = new Set<string>();
  const tasksByEval = new Map<string | null, number>();
  const fleet = new FleetSoFar(window.fleetBefore, today.arrivals);
  let withoutTask = 0;

  for (const [index, visit] of visits.entries()) {
    const task = taskOf(visit, visit.actor);
    if (task === null) continue;
    if (visit.firstMs >= today.fromMs) tasksToday.add(task);
    if (!tasks.has(task)) {
      tasks.add(task);
      tasksByEval.set(visit.eval, (tasksByEval.get(visit.eval) ?? 0) + 1);
      if (visit.task === null) withoutTask++;
    }
    // Runs whose task is unknown may be epochs of one, so they and their history weigh less.
    const weight = (tasks.size - withoutTask + withoutTask / settings.runs_per_task) / tasks.size;
    if (tasksToday.size < MIN_TASKS_TODAY || tasks.size * weight < settings.min_tasks * factor) continue;

    const expected = Math.max(usual, baseline.predictedBy(fleet.at(visit.firstMs), tasksByEval));
    if (tasks.size < settings.min_ratio * factor * expected) continue;
    if (chanceOfAtLeast(tasks.size * weight, expected * weight, baseline.tasks * weight + 1) > MAX_CHANCE) continue;
    return { atMs: visit.firstMs, visits: visits.slice(0, index + 1), tasks: tasks.size, tasksByEval, expected, window };
  }
  return null;
}

/** The evals without any history that account for nearly all of a surge, the largest first. Empty if there are none such. */
export function launchingEvals({ tasks, tasksByEval, window }: Surge): string[] {
  const { evals } = window.baseline.basis;
  const launching = [...tasksByEval].filter(([name]) => name !== null && !evals.has(name));
  // Where runs had no eval before, a first manifest would make every eval look new.
  const isNew = sumOf(launching, ([, count]) => count) >= 0.8 * tasks && [...evals.keys()].some((name) => name !== null);
  return isNew ? launching.sort((a, b) => b[1] - a[1] || (`${a[0]}` < `${b[0]}` ? -1 : 1)).map(([name]) => `${name}`) : [];
}

/** Counts the fleet's tasks as the day goes on. `arrivals` are in time order. */
class FleetSoFar {
  readonly #tasks: FleetDay;
  readonly #seen = new Set<string | null>([null]);
  #next = 0;

  constructor(
    before: FleetDay,
    private readonly arrivals: readonly Arrival[],
  ) {
    this.#tasks = new Map(before);
  }

  at(timeMs: number): FleetDay {
    for (
      let arrival = this.arrivals[this.#next];
      arrival && (arrival.firstMs ?? 0) <= timeMs;
      arrival = this.arrivals[++this.#next]
    ) {
      const task = taskOf(arrival, arrival.actor);
      if (!this.#seen.has(task)) this.#tasks.set(arrival.eval, (this.#tasks.get(arrival.eval) ?? 0) + 1);
      this.#seen.add(task);
    }
    return this.#tasks;
  }
}
