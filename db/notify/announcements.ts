import { eq } from "drizzle-orm";
import type { Database } from "../database";
import { announcements } from "../schema/notifications";

export type Announcement = typeof announcements.$inferSelect;

/** By alert, what a receiver has been told. */
export function announcementsTo(db: Database, webhook: string): Map<string, Announcement> {
  const rows = db.select().from(announcements).where(eq(announcements.webhook, webhook)).all();
  return new Map(rows.map((row) => [row.alertId, row]));
}

export function saveAnnouncement(db: Database, told: Announcement): void {
  const target = [announcements.webhook, announcements.alertId];
  db.insert(announcements).values(told).onConflictDoUpdate({ target, set: told }).run();
}
