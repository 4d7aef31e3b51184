import { InputError } from "../lib/errors";
import type { Settings } from "../lib/settings/settings";
import { CLICKHOUSE_URL_VARIABLE, type ClickHouseTarget, clickHouseTarget } from "../lib/store/clickhouse-settings";
import type { EventStore } from "../lib/store/event-store";
import { ClickHouseEventStore } from "./clickhouse/clickhouse-event-store";
import type { Database } from "./database";
import { readProperty, saveProperty } from "./settings";
import { SqliteEventStore } from "./sqlite/sqlite-event-store";
import { ThreadedEventStore } from "./sqlite/threads/threaded-event-store";

const EVENT_STORE = "event_store";
const UNNAMED = `This database's events are in ClickHouse. Name it with --config or ${CLICKHOUSE_URL_VARIABLE}.`;

export function configuredClickHouse({ clickhouse }: Settings): ClickHouseTarget | null {
  return clickHouseTarget(clickhouse, process.env[CLICKHOUSE_URL_VARIABLE]);
}

export function openEventStore({ $client: sqlite }: Database, settings: Settings, queryThread?: string): EventStore {
  const target = configuredClickHouse(settings);
  if (target) return new ClickHouseEventStore(target);
  return queryThread && !sqlite.memory ? new ThreadedEventStore(sqlite, queryThread) : new SqliteEventStore(sqlite);
}

/** Notes which store a writer uses. Only a configuration file that names no ClickHouse takes a database back to SQLite. */
export function rememberEventStore(db: Database, settings: Settings, hasConfigFile: boolean): void {
  if (!hasConfigFile && lacksEventStore(db, settings)) throw new InputError(UNNAMED);
  saveProperty(db, EVENT_STORE, configuredClickHouse(settings) ? "clickhouse" : undefined);
}

/** ClickHouse's address is never stored. Without it a command would find no events, and pass every run or retire every alert. */
export function lacksEventStore(db: Database, settings: Settings): boolean {
  return readProperty(db, EVENT_STORE) === "clickhouse" && !configuredClickHouse(settings);
}

/** Refuses every call, so that commands which need no events still work. */
export function unnamedEventStore(): EventStore {
  const refuse = () => Promise.reject(new InputError(UNNAMED));
  return new Proxy({} as EventStore, { get: (_, method) => (method === "close" ? async () => {} : refuse) });
}
