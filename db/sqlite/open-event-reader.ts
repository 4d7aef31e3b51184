import Sqlite from "better-sqlite3";
import type { EventReader } from "../../lib/store/event-store";
import { SqliteEventStore } from "./sqlite-event-store";

/** Each commit by another connection empties the cache, so a large one would only take memory. */
const CACHE_KIB = 8 * 1024;

/** A further, read-only connection to a database that this process has open. */
export function openEventReader(path: string): { reader: EventReader; close(): void } {
  const sqlite = new Sqlite(path, { readonly: true, fileMustExist: true });
  return { reader: new SqliteEventStore(sqlite, CACHE_KIB), close: () => sqlite.close() };
}
