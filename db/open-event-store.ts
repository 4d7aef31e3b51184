import type { Settings } from "../lib/settings/settings";
import { CLICKHOUSE_URL_VARIABLE, type ClickHouseTarget, clickHouseTarget } from "../lib/store/clickhouse-settings";
import type { EventStore } from "../lib/store/event-store";
import { ClickHouseEventStore } from "./clickhouse/clickhouse-event-store";
import type { Database } from "./database";
import { SqliteEventStore } from "./sqlite/sqlite-event-store";
import { ThreadedEventStore } from "./sqlite/threads/threaded-event-store";

export function configuredClickHouse({ clickhouse }: Settings): ClickHouseTarget | null {
  return clickHouseTarget(clickhouse, process.env[CLICKHOUSE_URL_VARIABLE]);
}

export function openEventStore({ $client: sqlite }: Database, settings: Settings, questionThread?: string): EventStore {
  const target = configuredClickHouse(settings);
  if (target) return new ClickHouseEventStore(target);
  return questionThread && !sqlite.memory ? new ThreadedEventStore(sqlite, questionThread) : new SqliteEventStore(sqlite);
}
