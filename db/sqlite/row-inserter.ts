import type Sqlite from "better-sqlite3";

export type Value = number | string | null;

const ROWS_PER_INSERT = 64;

/** Inserts rows many to a statement. Give it each row's values in order. */
export class RowInserter {
  readonly #many: Sqlite.Statement<Value[]>;
  readonly #one: Sqlite.Statement<Value[]>;
  readonly #values: Value[];
  readonly #width: number;
  #length = 0;
  #changes = 0;

  constructor(sqlite: Sqlite.Database, table: string, columns: readonly string[], onConflict: string) {
    const width = columns.length;
    // Without OR FAIL, SQLite copies every page that it changes, so as to be able to undo the statement.
    const into = `INSERT OR FAIL INTO ${table} (${columns.join(", ")})`;
    this.#width = width;
    const row = `(${"?,".repeat(width - 1)}?)`;
    this.#many = sqlite.prepare(`${into} VALUES ${`${row},`.repeat(ROWS_PER_INSERT - 1)}${row} ${onConflict}`);
    this.#one = sqlite.prepare(`${into} VALUES ${row} ${onConflict}`);
    this.#values = Array.from({ length: ROWS_PER_INSERT * width }, () => null);
  }

  /** Drops what a failed transaction may have left behind. */
  start(): this {
    this.#length = 0;
    this.#changes = 0;
    return this;
  }

  put(value: Value): void {
    this.#values[this.#length++] = value;
    if (this.#length === this.#values.length) this.#insertMany();
  }

  putAll(values: readonly Value[]): void {
    for (const value of values) this.put(value);
  }

  #insertMany(): void {
    this.#length = 0;
    // Spread arguments bind about twice as fast as an array, whose elements the driver fetches one by one.
    this.#changes += this.#many.run(...this.#values).changes;
  }

  /** Inserts the rest, and says how many of all the rows changed the table. */
  finish(): number {
    for (let at = 0; at < this.#length; at += this.#width) {
      this.#changes += this.#one.run(...this.#values.slice(at, at + this.#width)).changes;
    }
    return this.#changes;
  }
}
