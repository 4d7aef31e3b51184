import { and, count, countDistinct, eq, gte, lt, ne, sql } from "drizzle-orm";
import type { WeekFindings, WeekStamp } from "../../lib/review/week-report";
import { weekOf } from "../../lib/review/weeks";
import { DAY_MS, type Period } from "../../lib/time/periods";
import type { Database } from "../database";
import { signals } from "../schema/alerts";
import type { Workspace } from "../workspace";

/** Gives the stamp of any week within a period. It reads rollups, which retention keeps, so pruning changes no week. */
export async function weekStamps({ db, store }: Workspace, period: Period): Promise<(timeMs: number) => WeekStamp> {
  const stamps = new Map<number, WeekStamp>();
  function stampOf(timeMs: number): WeekStamp {
    const { fromMs } = weekOf(timeMs);
    const stamp = stamps.get(fromMs) ?? { events: 0, writes: 0, signals: 0 };
    stamps.set(fromMs, stamp);
    return stamp;
  }

  for (const day of await store.aggregate({
    filter: { ...period, scope: "all" },
    by: ["dayMs"],
    measures: ["events", "writes"],
  })) {
    stampOf(day.dayMs).events += day.events;
    stampOf(day.dayMs).writes += day.writes;
  }
  const raised = and(ne(signals.severity, "low"), gte(signals.atMs, period.fromMs), lt(signals.atMs, period.toMs));
  const day = sql<number>`${signals.atMs} / ${sql.raw(String(DAY_MS))}`;
  for (const row of db.select({ day, signals: count() }).from(signals).where(raised).groupBy(day).all()) {
    stampOf(row.day * DAY_MS).signals += row.signals;
  }
  return stampOf;
}

/** How many alerts had a low signal of each kind. */
export function lowSignalsIn(db: Database, week: Period): WeekFindings["lowSignals"] {
  return db
    .select({ kind: signals.kind, alerts: countDistinct(signals.alertId) })
    .from(signals)
    .where(and(eq(signals.severity, "low"), gte(signals.atMs, week.fromMs), lt(signals.atMs, week.toMs)))
    .groupBy(signals.kind)
    .all();
}
