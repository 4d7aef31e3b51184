import { chmodSync, existsSync, statSync, writeFileSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { type BetterSQLite3Database, drizzle } from "drizzle-orm/better-sqlite3";
import { InputError } from "../lib/errors";
import { formatOf, migrate, notOurs, readMigrations } from "./migrate";
import { OWNER_ONLY } from "./snapshot";
import { causeOf } from "./write-failure";

export type Database = BetterSQLite3Database & { $client: Sqlite.Database };

/** Far longer than any batch's transaction, so that triage gets its turn during a bulk ingest. */
const BUSY_TIMEOUT_MS = 30_000;
/** The write-ahead log grows while a backup reads, and is cut back to this afterwards. */
const IDLE_LOG_BYTES = 128 * 1024 * 1024;
const IN_MEMORY = ":memory:";

/** Opens the file, creating or upgrading it if need be. `:memory:` works too. */
export function openDatabase(path: string, migrations: readonly string[] = readMigrations()): Database {
  let sqlite: Sqlite.Database | undefined;
  try {
    if (path !== IN_MEMORY) prepareFile(path, migrations.length);
    sqlite = new Sqlite(path, { timeout: BUSY_TIMEOUT_MS });
    sqlite.pragma("page_size = 8192");
    // What retention deletes, and a secret that new rules mask, must not linger in free pages.
    sqlite.pragma("secure_delete = ON");
    migrate(sqlite, migrations);
    switchToWriteAheadLog(sqlite);
    sqlite.pragma("synchronous = NORMAL");
    sqlite.pragma(`journal_size_limit = ${IDLE_LOG_BYTES}`);
    sqlite.pragma("foreign_keys = ON");
    return drizzle(sqlite);
  } catch (error) {
    sqlite?.close();
    throw explained(error, path);
  }
}

/** A power cut may undo the last commits of an ingest, which reads them again. Nothing would make a decision again. */
export function makeCommitsDurable(db: Database): void {
  db.$client.pragma("synchronous = FULL");
}

/** Throws unless there is a database at this path that this version can open. Changes nothing. */
export function checkDatabase(path: string, newestFormat = readMigrations().length): void {
  if (!existsSync(path)) throw new InputError(`There is no database at ${path}. Name it with --db or EGRESSCOPE_DB.`);
  const file = statSync(path);
  // SQLite takes a file of one byte for an empty database.
  if (!file.isFile() || file.size === 1) throw notOurs(path);
  let sqlite: Sqlite.Database | undefined;
  try {
    // Closing a writable connection would fold a left-over log into the file. A read-only one would leave an empty log behind.
    sqlite = new Sqlite(path, { readonly: existsSync(`${path}-wal`), timeout: BUSY_TIMEOUT_MS });
    formatOf(sqlite, newestFormat);
  } catch (error) {
    throw explained(error, path);
  } finally {
    sqlite?.close();
  }
}

function prepareFile(path: string, newestFormat: number): void {
  // SQLite gives its -wal and -shm files the mode of the database.
  if (!existsSync(path)) writeFileSync(path, "", { mode: OWNER_ONLY, flag: "a" });
  checkDatabase(path, newestFormat);
  if (statSync(path).size === 0) chmodSync(path, OWNER_ONLY);
}

function explained(error: unknown, path: string): InputError {
  if (error instanceof InputError) return error;
  return hasCode(error, "SQLITE_NOTADB") ? notOurs(path) : new InputError(`${path}: cannot open the database: ${causeOf(error)}`);
}

/** When two processes switch a new database at once, SQLite fails one of them without waiting. */
function switchToWriteAheadLog(sqlite: Sqlite.Database): void {
  const deadlineMs = Date.now() + BUSY_TIMEOUT_MS;
  for (;;) {
    try {
      sqlite.pragma("journal_mode = WAL");
      return;
    } catch (error) {
      if (!hasCode(error, "SQLITE_BUSY") || Date.now() > deadlineMs) throw error;
    }
  }
}

function hasCode(error: unknown, code: string): boolean {
  return error instanceof Sqlite.SqliteError && error.code === code;
}
