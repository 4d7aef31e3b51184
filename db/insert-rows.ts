import { getTableColumns, getTableName } from "drizzle-orm";
import type { SQLiteTable } from "drizzle-orm/sqlite-core";
import type { Database } from "./database";

/** Inserts whole rows one by one, for tables that get a million at a time. Drizzle's placeholders cost several times as much. */
export function rowInserter<Table extends SQLiteTable>(db: Database, table: Table): (row: Table["$inferSelect"]) => void {
  const columns = Object.entries(getTableColumns(table));
  const names = columns.map(([, { name }]) => name);
  const insert = db.$client.prepare(
    `INSERT INTO ${getTableName(table)} (${names.join()}) VALUES (${names.map(() => "?").join()})`,
  );
  return (row: Record<string, unknown>) => {
    insert.run(...columns.map(([key, column]) => (row[key] === null ? null : column.mapToDriverValue(row[key]))));
  };
}
