import type { Connection } from "../connection";
import { type Column, MAX_BLOCK_ROWS, unpackColumn } from "./columns";

/** For some columns of ids, a 1 at each id that a row may have. */
export type Masks = Partial<Record<Column, Uint8Array>>;

/** Reads one block after another, and gives the columns of the rows that pass some masks. Each array holds until the next call. */
export class BlockReader {
  /** How many rows of the current block passed. */
  length = 0;
  readonly #masks: [Column, Uint8Array][];
  readonly #columns: Column[];
  readonly #sql: string;
  readonly #passed = new Int32Array(MAX_BLOCK_ROWS);
  readonly #ids = new Int32Array(MAX_BLOCK_ROWS);
  readonly #values = new Float64Array(MAX_BLOCK_ROWS);
  #blobs: Buffer[] = [];
  #storedLength = 0;

  constructor(
    private readonly connection: Connection,
    wanted: readonly Column[],
    masks: Masks,
  ) {
    this.#masks = (Object.entries(masks) as [Column, Uint8Array | undefined][]).flatMap(([column, mask]) =>
      mask ? [[column, mask]] : [],
    );
    this.#columns = [...new Set([...this.#masks.map(([column]) => column), ...wanted])];
    this.#sql = `SELECT ${["length", ...this.#columns].join(", ")} FROM traffic_blocks WHERE id = ?`;
  }

  load(id: number): void {
    const [length, ...blobs] = this.connection.tuples<[number, ...Buffer[]]>(this.#sql, [id])[0] as [number, ...Buffer[]];
    this.#blobs = blobs;
    this.#storedLength = length;
    this.length = length;
    for (const [column, mask] of this.#masks) this.#keep(this.ids(column), mask);
  }

  #keep(ids: Int32Array, mask: Uint8Array): void {
    const { length } = this;
    const passed = this.#passed;
    const isWhole = length === this.#storedLength;
    let kept = 0;
    for (let at = 0; at < length; at++) {
      if (mask[ids[at] as number] === 1) passed[kept++] = isWhole ? at : (passed[at] as number);
    }
    this.length = kept;
  }

  // The two are alike, but one loop that saw both types of array would be slow for each.
  ids(column: Column): Int32Array {
    const [ids, passed, length] = [this.#ids, this.#passed, this.length];
    if (this.#unpack(column, ids)) for (let at = 0; at < length; at++) ids[at] = ids[passed[at] as number] as number;
    return ids;
  }

  values(column: Column): Float64Array {
    const [values, passed, length] = [this.#values, this.#passed, this.length];
    if (this.#unpack(column, values)) for (let at = 0; at < length; at++) values[at] = values[passed[at] as number] as number;
    return values;
  }

  /** Says whether the column holds rows that did not pass. */
  #unpack(column: Column, into: Int32Array | Float64Array): boolean {
    unpackColumn(this.#blobs[this.#columns.indexOf(column)] as Buffer, this.#storedLength, into);
    return this.length < this.#storedLength;
  }
}
