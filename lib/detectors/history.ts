import { groupBy, sumOf } from "../collections";
import { LOGGING_LAYERS } from "../event/event";
import type { EventReader } from "../store/event-store";
import type { Row } from "../store/query";
import { dayOf, HOUR_MS, type Period, periodOfDays } from "../time/periods";

/** Tasks by eval. */
export type FleetDay = Map<string | null, number>;

/** What one eval did at a destination on one day. */
export type DestinationDay = Readonly<{ day: number; eval: string | null; tasks: number; writes: number; likelyWrites: number }>;

export const DAY_MEASURES = ["tasks", "requests", "writes", "likelyWrites", "deniedWrites", "bytesSent"] as const;
export type DestinationToday = Row<"destination", (typeof DAY_MEASURES)[number]>;
export type Arrival = Row<"actor" | "eval" | "task", "firstMs">;

interface Series {
  days: DestinationDay[];
  /** Whether the days before the sweep have been fetched. */
  isComplete: boolean;
}

/** Past this, the days of the few destinations that matter are fetched again. */
const MAX_REMEMBERED_DESTINATIONS = 100_000;
const MAX_SHARED_TASKS = 64;

/** Most destinations draw a few tasks and no write, so that their days can be the same few objects. */
function sharingDestinationDays(): (day: number, row: Omit<DestinationDay, "day">) => DestinationDay {
  const byEval = new Map<string | null, Map<number, DestinationDay>>();
  return (day, { eval: name, tasks, writes, likelyWrites }) => {
    if (writes > 0 || tasks >= MAX_SHARED_TASKS) return { day, eval: name, tasks, writes, likelyWrites };
    let shared = byEval.get(name);
    if (!shared) {
      shared = new Map();
      byEval.set(name, shared);
    }
    const key = day * MAX_SHARED_TASKS + tasks;
    const destinationDay = shared.get(key) ?? { day, eval: name, tasks, writes, likelyWrites };
    shared.set(key, destinationDay);
    return destinationDay;
  };
}

/** What the days of one sweep all ask about, fetched once. Only `ofDestinations` leaves later days out by itself. */
export class History {
  readonly #series = new Map<string, Series>();
  readonly #answers = new Map<string, Promise<unknown>>();
  #arrivals: { day: number; rows: Arrival[] } | null = null;
  /** The days since the sweep's first, which `advanceTo` adds to every destination's series as it goes. */
  #walked: { first: number; last: number } | null = null;

  readonly #fleet = new Map<number, FleetDay>();
  /** All the time that is known, and the part of it that is being detected on. */
  readonly #period: Period;
  #swept: Period;

  constructor(
    private readonly reader: EventReader,
    oldestDay: number,
  ) {
    const { fromMs } = periodOfDays(oldestDay);
    this.#period = { fromMs, toMs: fromMs };
    this.#swept = this.#period;
  }

  get fleet(): ReadonlyMap<number, FleetDay> {
    return this.#fleet;
  }

  /** Prepares for the days to be detected on. */
  async open(swept: Period): Promise<void> {
    const filter = { fromMs: this.#period.toMs, toMs: swept.toMs };
    const rows = await this.reader.aggregate({ filter, by: ["dayMs", "eval"], measures: ["tasks"] });
    for (const [day, evals] of groupBy(rows, ({ dayMs }) => dayOf(dayMs))) {
      this.#fleet.set(day, new Map(evals.map((row) => [row.eval, row.tasks])));
    }
    this.#period.toMs = swept.toMs;
    this.#swept = swept;
    this.#answers.clear();
  }

  fleetSize(day: number): number {
    return sumOf(this.fleet.get(day)?.values() ?? [], (tasks) => tasks);
  }

  /** Moves on to a later day, and gives its totals by destination. Days before `oldestDay` may be forgotten. */
  async advanceTo(day: number, oldestDay: number): Promise<DestinationToday[]> {
    const hasSkipped = this.#walked && [...this.fleet.keys()].some((other) => other > (this.#walked?.last ?? day) && other < day);
    const startsAfresh = hasSkipped || this.#series.size > MAX_REMEMBERED_DESTINATIONS;
    if (startsAfresh) this.#series.clear();
    this.#walked = { first: startsAfresh ? day : (this.#walked?.first ?? day), last: day };

    const today = new Map<string, DestinationToday>();
    const destinationDayOf = sharingDestinationDays();
    for (const row of await this.reader.aggregate({
      filter: periodOfDays(day),
      by: ["destination", "eval"],
      measures: DAY_MEASURES,
    })) {
      const series = this.#series.get(row.destination) ?? { days: [], isComplete: false };
      if (series.days.length === 0) this.#series.set(row.destination, series);
      if ((series.days[0]?.day ?? day) < oldestDay) series.days = series.days.filter((kept) => kept.day >= oldestDay);
      series.days.push(destinationDayOf(day, row));

      const other = today.get(row.destination);
      if (!other) today.set(row.destination, row);
      else for (const name of DAY_MEASURES) if (row[name] !== null) other[name] = (other[name] ?? 0) + row[name];
    }
    return [...today.values()];
  }

  /** Gives a way to look up the days, up to and including the current one, of some of its destinations. */
  async ofDestinations(destinations: readonly string[]): Promise<(destination: string) => DestinationDay[]> {
    const before = { fromMs: this.#period.fromMs, toMs: periodOfDays(this.#walked?.first ?? 0).fromMs };
    const missing =
      before.fromMs < before.toMs
        ? destinations.filter((destination) => this.#series.get(destination)?.isComplete === false)
        : [];
    if (missing.length > 0) {
      const rows = await this.reader.aggregate({
        filter: { ...before, destinations: missing },
        by: ["destination", "dayMs", "eval"],
        measures: ["tasks", "writes", "likelyWrites"],
      });
      const earlier = groupBy(rows, ({ destination }) => destination);
      const destinationDayOf = sharingDestinationDays();
      for (const destination of missing) {
        const days = (earlier.get(destination) ?? []).map((row) => destinationDayOf(dayOf(row.dayMs), row));
        this.#series.set(destination, { days: [...days, ...(this.#series.get(destination)?.days ?? [])], isComplete: true });
      }
    }
    return (destination) => this.#series.get(destination)?.days ?? [];
  }

  /** When each actor first appeared on a day, in order. */
  async arrivals(day: number): Promise<Arrival[]> {
    if (this.#arrivals?.day !== day) {
      const query = { filter: periodOfDays(day), by: ["actor", "eval", "task"], measures: ["firstMs"] } as const;
      this.#arrivals = { day, rows: await this.reader.aggregate({ ...query, orderBy: { key: "firstMs" } }) };
    }
    return this.#arrivals.rows;
  }

  sourceHours(lookbackMs: number): Promise<Row<"source" | "hourMs", "firstMs">[]> {
    const filter = { ...this.#sweptAnd(lookbackMs), scope: "all", layers: LOGGING_LAYERS } as const;
    return this.#once("hours", () => this.reader.aggregate({ filter, by: ["source", "hourMs"], measures: ["firstMs"] }));
  }

  /** For each hour in which imported runs started, when the first one did. */
  runStarts(lookbackMs: number): Promise<number[]> {
    return this.#once("runs", async () => {
      const starts = (await this.reader.runs({ active: this.#sweptAnd(lookbackMs) }))
        .map(({ startedMs }) => startedMs ?? 0)
        .sort((a, b) => a - b);
      return starts.filter((startMs, index) => Math.floor(startMs / HOUR_MS) !== Math.floor((starts[index - 1] ?? -1) / HOUR_MS));
    });
  }

  losses(): ReturnType<EventReader["remarks"]> {
    return this.#once("losses", () => this.reader.remarks(["lost"]));
  }

  #sweptAnd(lookbackMs: number): Period {
    return { fromMs: Math.max(this.#period.fromMs, this.#swept.fromMs - lookbackMs), toMs: this.#swept.toMs };
  }

  #once<Answer>(name: string, ask: () => Promise<Answer>): Promise<Answer> {
    if (!this.#answers.has(name)) this.#answers.set(name, ask());
    return this.#answers.get(name) as Promise<Answer>;
  }
}

/** A destination's tasks from one day to another, both included. */
export function tasksBetween(series: readonly DestinationDay[], firstDay: number, lastDay: number): number {
  let tasks = 0;
  for (const row of series) if (row.day >= firstDay && row.day <= lastDay) tasks += row.tasks;
  return tasks;
}
