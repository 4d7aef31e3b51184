import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { StatedSettings } from "../../lib/settings/analysis-settings";

/** Append-only. The newest row is in force, and without any the defaults are. */
export const settingsVersions = sqliteTable("settings_versions", {
  version: integer("version").primaryKey(),
  atMs: integer("at_ms").notNull(),
  /** The configuration file that it was adopted from. */
  file: text("file").notNull(),
  settings: text("settings", { mode: "json" }).$type<StatedSettings>().notNull(),
});
