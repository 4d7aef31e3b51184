import { sumOf } from "../../lib/collections";
import type { EventFilter } from "../../lib/filter/filter";
import type { EventReader } from "../../lib/store/event-store";
import { DAY_MS, HOUR_MS, type Period } from "../../lib/time/periods";
import { measure } from "./traffic";

/** Resources are counted from the events themselves, and this many take about a tenth of a second. */
export const RESOURCE_EVENT_BUDGET = 12_000;
/** Hosts and runs are counted from each run's daily visits, of which this many events make few enough. */
export const VISIT_EVENT_BUDGET = 100_000;
const SHARED_EVENT_BUDGET = 8000;

/**
 * The latest part of a period that holds about `budget` events, for questions that must read each of them.
 * Null where the whole period is small enough.
 */
export async function latestPart(reader: EventReader, filter: EventFilter, budget: number): Promise<Period | null> {
  const days = await reader.aggregate({
    filter,
    by: ["dayMs"],
    measures: ["events", "lastMs"],
    orderBy: { key: "dayMs", descending: true },
  });
  let events = 0;
  const tooFar = days.find((day) => {
    events += day.events;
    return events > budget;
  });
  if (!tooFar) return null;
  if (tooFar !== days[0]) return { fromMs: tooFar.dayMs + DAY_MS, toMs: filter.toMs ?? (days[0]?.dayMs ?? 0) + DAY_MS };
  const endMs = Math.ceil(((tooFar.lastMs ?? 0) + 1) / HOUR_MS) * HOUR_MS;
  const hours = Math.ceil((((endMs - tooFar.dayMs) / HOUR_MS) * budget) / tooFar.events);
  return { fromMs: Math.max(filter.fromMs ?? 0, endMs - hours * HOUR_MS), toMs: Math.min(filter.toMs ?? endMs, endMs) };
}

/**
 * The same for events on shared resources. No rollup counts those, so where there may be many it looks back
 * in steps that double, and stops before the one that would pass the budget. Few writes get a larger one.
 */
export async function latestSharedPart(
  reader: EventReader,
  filter: EventFilter & Period,
  budget = SHARED_EVENT_BUDGET,
): Promise<Period | null> {
  const { scope, destinations, domains, hosts } = filter;
  const [{ events, lastMs }, { writes }] = await Promise.all([
    measure(reader, filter, ["events", "lastMs"]),
    // The writes that make a resource shared need not be of the kind, or by the runs, that are asked for.
    measure(reader, { fromMs: filter.fromMs, toMs: filter.toMs, scope, destinations, domains, hosts }, ["writes"]),
  ]);
  const hasFewWrites = writes <= 4 * budget;
  if (writes === 0 || lastMs === null || (hasFewWrites && events <= 12 * budget)) return null;
  const limit = hasFewWrites ? 3 * budget : budget;
  const toMs = Math.min(filter.toMs, Math.ceil((lastMs + 1) / HOUR_MS) * HOUR_MS);
  let fromMs = toMs;
  for (let found = 0; fromMs > filter.fromMs; ) {
    if (2 * found > limit) return { fromMs, toMs };
    const step = { fromMs: Math.max(filter.fromMs, fromMs - Math.max(HOUR_MS, toMs - fromMs)), toMs: fromMs };
    const counts = await Promise.all(
      halves(step).map((half) => measure(reader, { ...filter, ...half, shared: true }, ["events"])),
    );
    found += sumOf(counts, (count) => count.events);
    fromMs = step.fromMs;
  }
  return null;
}

/** Two questions can be answered side by side. A store reads whole days, so the cut is at a midnight. */
function halves({ fromMs, toMs }: Period): Period[] {
  const middleMs = Math.round((fromMs + toMs) / 2 / DAY_MS) * DAY_MS;
  if (middleMs <= fromMs || middleMs >= toMs) return [{ fromMs, toMs }];
  return [
    { fromMs, toMs: middleMs },
    { fromMs: middleMs, toMs },
  ];
}
