import Sqlite from "better-sqlite3";
import { drizzle } from "drizzle-orm/better-sqlite3";
import type { EgressEvent } from "../../lib/event/event";
import type { RunInfo } from "../../lib/run/run";
import { defaultSettings } from "../../lib/settings/settings";
import { type Database, openDatabase } from "../database";
import { SqliteEventStore } from "../sqlite/sqlite-event-store";
import type { Workspace } from "../workspace";

const MIGRATED = openDatabase(":memory:").$client.serialize();

/** An empty database in memory. It is a copy, since running the migrations takes longer than most tests. */
export function testDatabase(): Database {
  const sqlite = new Sqlite(MIGRATED);
  sqlite.pragma("foreign_keys = ON");
  return drizzle(sqlite);
}

/** A workspace on a real SQLite database in memory. `settings` are as in the configuration file. */
export function testWorkspace(settings: Parameters<typeof defaultSettings>[0] = {}): Workspace {
  const db = testDatabase();
  return { db, store: new SqliteEventStore(db.$client), settings: defaultSettings(settings), settingsVersion: 0 };
}

export async function addEvents({ store }: Pick<Workspace, "store">, events: readonly EgressEvent[]): Promise<void> {
  await store.write({ remove: [], add: events });
  await store.refreshRollups();
}

export function aRun(run: string, fields: Partial<RunInfo> = {}): RunInfo {
  return {
    run,
    eval: null,
    task: null,
    model: null,
    clientIp: null,
    startedMs: null,
    endedMs: null,
    score: null,
    transcript: null,
    ...fields,
  };
}
