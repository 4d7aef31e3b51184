import { gte } from "drizzle-orm";
import type { Database } from "../database";
import { detectedDays } from "../schema/alerts";

export type DetectedDay = typeof detectedDays.$inferSelect;

export function readDetectedDays(db: Database): Map<number, DetectedDay> {
  return new Map(
    db
      .select()
      .from(detectedDays)
      .all()
      .map((row) => [row.day, row]),
  );
}

/** Replaces the record from a day on. */
export function saveDetectedDays(db: Database, firstDay: number, days: readonly DetectedDay[]): void {
  db.delete(detectedDays).where(gte(detectedDays.day, firstDay)).run();
  for (const day of days) db.insert(detectedDays).values(day).run();
}
