import { readdirSync } from "node:fs";
import { is } from "drizzle-orm";
import { getTableConfig, SQLiteTable } from "drizzle-orm/sqlite-core";
import { expect, test } from "vitest";
import { openDatabase } from "../database";

const files = readdirSync("db/schema").filter((name) => !name.endsWith(".test.ts"));
const modules = await Promise.all(files.map((name) => import(`./${name.replace(/\.ts$/, "")}.ts`)));
const tables = modules.flatMap(Object.values).filter((value) => is(value, SQLiteTable));

// The tables of events and rollups follow from lib/event/columns.ts and lib/store/measures.ts, so a line there needs a migration.
test("the migrations give each table the columns that the schema declares", () => {
  const sqlite = openDatabase(":memory:").$client;
  const stored = sqlite
    .prepare(`SELECT name || ' ' || lower(type) || iif("notnull", ' not null', '') FROM pragma_table_info(?)`)
    .pluck();
  expect(tables.length).toBeGreaterThan(20);
  for (const { name, columns } of tables.map(getTableConfig)) {
    const declared = columns.map((column) => `${column.name} ${column.getSQLType()}${column.notNull ? " not null" : ""}`);
    expect(stored.all(name).sort(), name).toEqual(declared.sort());
  }
});
