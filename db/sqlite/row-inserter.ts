import { endianness } from "node:os";
import type Sqlite from "better-sqlite3";

export type Value = number | string | null;

const ROWS_PER_INSERT = 64;

/** Inserts rows many to a statement. Give it each row's values in order. */
export class RowInserter {
  readonly #many: Sqlite.Statement<Value[]>;
  readonly #one: Sqlite.Statement<Value[]>;
  readonly #values: Value[];
  #length = 0;
  #changes = 0;

  /** Start `into` with INSERT OR IGNORE or INSERT OR FAIL, or SQLite copies every page that it touches so as to be able to undo the statement. */
  constructor(
    sqlite: Sqlite.Database,
    into: string,
    private readonly width: number,
    onConflict: string,
  ) {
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

  #insertMany(): void {
    this.#length = 0;
    // Spread arguments bind about twice as fast as an array, whose elements the driver fetches one by one.
    this.#changes += this.#many.run(...this.#values).changes;
  }

  /** Inserts the rest, and says how many of all the rows changed the table. */
  finish(): number {
    for (let at = 0; at < this.#length; at += this.width) {
      this.#changes += this.#one.run(...this.#values.slice(at, at + this.width)).changes;
    }
    return this.#changes;
  }
}

const DESTINATIONS_IN_ORDER = 2 ** 24;
const DAYS_IN_ORDER = 2 ** 8;

/**
 * The numbers of `count` rows, ordered by day and destination, since rows that reach a B-tree in its own order cost less. Speed is all that
 * depends on it, so ids may wrap around.
 */
export function inKeyOrder(count: number, dayOf: (row: number) => number, destinationIdOf: (row: number) => number): number[] {
  const keys = new BigUint64Array(count);
  const halves = new Uint32Array(keys.buffer);
  const [low, high] = endianness() === "LE" ? [0, 1] : [1, 0];
  for (let row = 0; row < count; row++) {
    halves[2 * row + low] = row;
    halves[2 * row + high] =
      (dayOf(row) % DAYS_IN_ORDER) * DESTINATIONS_IN_ORDER + (destinationIdOf(row) % DESTINATIONS_IN_ORDER);
  }
  keys.sort();
  const rows: number[] = [];
  for (let at = low; at < halves.length; at += 2) rows.push(halves[at] as number);
  return rows;
}
