// The SQLite files in which Hermes and OpenClaw keep their sessions. They belong to a program that may be running, so they are
// opened read-only, and no statement stays open while its rows are worked on.
import Database from "better-sqlite3";
import { InputError, messageOf } from "../lib/errors";

type Row = Record<string, unknown> & { row: number };

const PAGE_ROWS = 100;

function* rowsOf(path: string, table: string): Iterable<Row> {
  const database = new Database(path, { readonly: true, fileMustExist: true });
  try {
    const page = database.prepare<[number], Row>(
      `SELECT rowid AS row, * FROM ${table} WHERE rowid > ? ORDER BY rowid LIMIT ${PAGE_ROWS}`,
    );
    for (let rows = page.all(-1); rows.length > 0; rows = page.all(rows.at(-1)?.row ?? 0)) yield* rows;
  } catch (error) {
    throw error instanceof Database.SqliteError ? new InputError(`the database cannot be read: ${messageOf(error)}`) : error;
  } finally {
    database.close();
  }
}

export function agentOfDatabase(path: string): "hermes" | "openclaw" | null {
  const tables = [...rowsOf(path, "sqlite_master")];
  const has = (table: string, column: string) => tables.some(({ name, sql }) => name === table && String(sql).includes(column));
  if (has("transcript_events", "event_json")) return "openclaw";
  return has("sessions", "model") && has("messages", "tool_calls") ? "hermes" : null;
}

export const hermesSessions = (path: string) => rowsOf(path, "sessions");

/** In the order in which they were written, those that compaction has archived included. */
export const hermesMessages = (path: string) => rowsOf(path, "messages");

export function openClawEntries(path: string) {
  type Entry = Row & { session_id: string; event_json: string | null; event_zstd?: Buffer | null };
  return rowsOf(path, "transcript_events") as Iterable<Entry>;
}
