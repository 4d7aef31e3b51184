import { readFileSync } from "node:fs";
import { InputError, messageOf } from "../lib/errors";
import { withStatedSettings } from "../lib/settings/analysis-settings";
import { parseYaml } from "../lib/settings/parse-yaml";
import { defaultSettings, type Settings, settingsSchema } from "../lib/settings/settings";
import type { EventStore } from "../lib/store/event-store";
import { type Database, openDatabase } from "./database";
import { lacksEventStore, openEventStore, unnamedEventStore } from "./open-event-store";
import { settingsInForce } from "./settings";

/** What every command and page works with: decisions in SQLite, events in their store, and the settings. */
export interface Workspace {
  db: Database;
  store: EventStore;
  settings: Settings;
  /** The stored version of the analysis settings. With 0, none was ever adopted. */
  settingsVersion: number;
}

export interface WorkspaceOptions {
  db?: string;
  config?: string;
}

export function databasePath(options: WorkspaceOptions): string {
  return options.db ?? (process.env.EGRESSCOPE_DB || "egresscope.db");
}

export function configPath({ config }: WorkspaceOptions): string | undefined {
  return config ?? (process.env.EGRESSCOPE_CONFIG || undefined);
}

export function loadSettings(path = configPath({})): Settings {
  if (!path) return defaultSettings();
  let text: string;
  try {
    text = readFileSync(path, "utf8");
  } catch (error) {
    throw new InputError(`${path}: cannot read the configuration: ${messageOf(error)}`);
  }
  return parseYaml(text, settingsSchema, path);
}

/** With `queryThread`, the path of that script, SQLite answers queries on other threads. */
export async function openWorkspace(options: WorkspaceOptions = {}, queryThread?: string): Promise<Workspace> {
  const settings = loadSettings(options.config);
  const db = openDatabase(databasePath(options));
  const hasFile = configPath(options) !== undefined;
  const store = !hasFile && lacksEventStore(db, settings) ? unnamedEventStore() : openEventStore(db, settings, queryThread);
  const opened = { db, store, settings, settingsVersion: 0 };
  // A named file holds for this command, whether or not the command goes on to adopt it.
  return hasFile ? { ...opened, settingsVersion: settingsInForce(db)?.version ?? 0 } : withStoredSettings(opened);
}

/** The same workspace under the stored settings, whatever file it was opened with. */
export function withStoredSettings(workspace: Workspace): Workspace {
  const stored = settingsInForce(workspace.db);
  const settings = withStatedSettings(workspace.settings, stored?.settings ?? {});
  return { ...workspace, settings, settingsVersion: stored?.version ?? 0 };
}

/** For a process that lasts: gives the same object, unless a version has been adopted meanwhile. */
export function withLatestSettings(workspace: Workspace): Workspace {
  const version = settingsInForce(workspace.db)?.version ?? 0;
  return version === workspace.settingsVersion ? workspace : withStoredSettings(workspace);
}

export async function closeWorkspace({ db, store }: Workspace): Promise<void> {
  await store.close();
  db.$client.close();
}
