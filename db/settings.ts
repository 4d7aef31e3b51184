import { desc, eq } from "drizzle-orm";
import type { Database } from "./database";
import { properties } from "./schema/properties";
import { settingsVersions } from "./schema/settings";

export type SettingsVersion = typeof settingsVersions.$inferSelect;

export function settingsInForce(db: Database): SettingsVersion | undefined {
  return db.select().from(settingsVersions).orderBy(desc(settingsVersions.version)).limit(1).get();
}

/** Oldest first. */
export function settingsHistory(db: Database): SettingsVersion[] {
  return db.select().from(settingsVersions).orderBy(settingsVersions.version).all();
}

export function appendSettings(db: Database, adopted: Omit<SettingsVersion, "version">): number {
  return db.insert(settingsVersions).values(adopted).returning().get().version;
}

export function readProperty(db: Database, name: string): string | undefined {
  return db.select().from(properties).where(eq(properties.name, name)).get()?.value;
}

/** Undefined removes it. Where nothing changes, nothing is written. */
export function saveProperty(db: Database, name: string, value: string | undefined): void {
  if (readProperty(db, name) === value) return;
  if (value === undefined) db.delete(properties).where(eq(properties.name, name)).run();
  else db.insert(properties).values({ name, value }).onConflictDoUpdate({ target: properties.name, set: { value } }).run();
}
