import type { EventFilter } from "../../lib/filter/filter";
import type { EventReader } from "../../lib/store/event-store";
import { DAY_MS, HOUR_MS, type Period } from "../../lib/time/periods";

/** Resources are counted from the events themselves, and this many take about a tenth of a second. */
export const RESOURCE_EVENT_BUDGET = 12_000;
/** Hosts and runs are counted from the daily traffic, in which this many events make few enough rows. */
export const DAILY_TRAFFIC_BUDGET = 100_000;

/**
 * The latest part of a period that holds about `budget` events, for queries that must read each of them.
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
