import { readFileSync } from "node:fs";
import { InputError, messageOf } from "../lib/errors";
import { parseYaml } from "../lib/settings/parse-yaml";
import { defaultSettings, type Settings, settingsSchema } from "../lib/settings/settings";
import type { EventStore } from "../lib/store/event-store";
import { type Database, openDatabase } from "./database";
import { openEventStore } from "./open-event-store";

/** What every command and page works with: decisions in SQLite, events in their store, and the settings. */
export interface Workspace {
  db: Database;
  store: EventStore;
  settings: Settings;
}

export interface WorkspaceOptions {
  db?: string;
  config?: string;
}

export function databasePath(options: WorkspaceOptions): string {
  return options.db ?? (process.env.EGRESSCOPE_DB || "egresscope.db");
}

export function loadSettings(path = process.env.EGRESSCOPE_CONFIG): Settings {
  if (!path) return defaultSettings();
  let text: string;
  try {
    text = readFileSync(path, "utf8");
  } catch (error) {
    throw new InputError(`${path}: cannot read the configuration: ${messageOf(error)}`);
  }
  return parseYaml(text, settingsSchema, path);
}

/** With `questionThread`, the path of that script, SQLite answers questions on other threads. */
export async function openWorkspace(options: WorkspaceOptions = {}, questionThread?: string): Promise<Workspace> {
  const settings = loadSettings(options.config);
  const db = openDatabase(databasePath(options));
  return { db, store: openEventStore(db, settings, questionThread), settings };
}

export async function closeWorkspace({ db, store }: Workspace): Promise<void> {
  await store.close();
  db.$client.close();
}
