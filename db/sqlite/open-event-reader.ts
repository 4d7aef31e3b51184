import Sqlite from "better-sqlite3";
import type { EventReader } from "../../lib/store/event-store";
import { SqliteEventStore } from "./sqlite-event-store";

export type SqliteEventReader = EventReader & Pick<SqliteEventStore, "scanRows">;

/** A further, read-only connection to a database that this process has open. */
export function openEventReader(path: string, cacheKiB: number): { reader: SqliteEventReader; close(): void } {
  const sqlite = new Sqlite(path, { readonly: true, fileMustExist: true });
  return { reader: new SqliteEventStore(sqlite, cacheKiB), close: () => sqlite.close() };
}
