import type { Database } from "./database";

/** Takes the write lock first. A transaction that reads and then writes fails at once if ingest commits in between. */
export function inTransaction<T>(db: Database, work: () => T): T {
  return db.$client.transaction(work).immediate();
}
