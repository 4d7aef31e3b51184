import { FOLD_LIST } from "../../../lib/store/measures";
import { DAY_MS } from "../../../lib/time/periods";
import type { Connection } from "../connection";
import type { Sums } from "../sums";
import { COLUMNS, MAX_BLOCK_ROWS, packColumn } from "./columns";
import { BLOCK_FOLDS } from "./folds";

/** A row of `daily_traffic`. */
export interface TrafficRow {
  destinationId: number;
  endpointId: number;
  sums: Sums;
}

const ENCODINGS = FOLD_LIST.map(({ fold }) => BLOCK_FOLDS[fold]);
const WIDTH = COLUMNS.length;
const FIRST_ROWS = 16;
const INSERT = `INSERT INTO traffic_blocks (day, kind_id, eval, party, length, first_destination_id, last_destination_id, ${COLUMNS.join(", ")})
  VALUES (?, ?, ?, ?, ?, ?, ?${", ?".repeat(WIDTH)})`;

type Block = [length: number, firstDestinationId: number, lastDestinationId: number, ...columns: Buffer[]];

const column = new Float64Array(MAX_BLOCK_ROWS);

/** The blocks of one cohort and kind. Each is packed as soon as it is full, so that a day's rows take little memory. */
class BlockSeries {
  readonly #blocks: Block[] = [];
  /** Row after row, each in the order of `COLUMNS`. */
  #cells = new Float64Array(FIRST_ROWS * WIDTH);
  #length = 0;

  add(actorId: number, row: TrafficRow, dayMs: number): void {
    let at = this.#length * WIDTH;
    if (at === this.#cells.length) {
      const full = this.#cells;
      this.#cells = new Float64Array(4 * full.length);
      this.#cells.set(full);
    }
    const cells = this.#cells;
    cells[at++] = row.destinationId;
    cells[at++] = row.sums.events;
    cells[at++] = actorId;
    cells[at++] = row.endpointId;
    for (const [index, { encode }] of ENCODINGS.entries()) cells[at++] = encode(row.sums.folds[index] as number, dayMs);
    if (++this.#length === MAX_BLOCK_ROWS) this.#pack();
  }

  finish(): Block[] {
    if (this.#length > 0) this.#pack();
    return this.#blocks;
  }

  #pack(): void {
    const [cells, length] = [this.#cells, this.#length];
    const values = column.subarray(0, length);
    const columns = COLUMNS.map((_, index) => {
      for (let row = 0; row < length; row++) values[row] = cells[row * WIDTH + index] as number;
      return packColumn(values);
    });
    this.#blocks.push([length, cells[0] as number, cells[(length - 1) * WIDTH] as number, ...columns]);
    this.#length = 0;
  }
}

/** The actors of one eval and party. */
export interface Cohort {
  eval: string;
  party: number;
  byKind: Map<number, BlockSeries>;
}

/** Collects a day's rows, in the order of their destinations, and replaces its blocks with them. */
export class DayBlocks {
  readonly #cohorts = new Map<string, Cohort>();

  constructor(private readonly day: number) {}

  cohortOf(evalName: string, party: number): Cohort {
    const key = `${party}${evalName}`;
    const cohort = this.#cohorts.get(key) ?? { eval: evalName, party, byKind: new Map() };
    this.#cohorts.set(key, cohort);
    return cohort;
  }

  add({ byKind }: Cohort, kindId: number, actorId: number, row: TrafficRow): void {
    let series = byKind.get(kindId);
    if (!series) {
      series = new BlockSeries();
      byKind.set(kindId, series);
    }
    series.add(actorId, row, this.day * DAY_MS);
  }

  save(connection: Connection): void {
    connection.run("DELETE FROM traffic_blocks WHERE day = ?", [this.day]);
    for (const cohort of this.#cohorts.values()) {
      for (const [kindId, series] of cohort.byKind) {
        for (const block of series.finish()) connection.run(INSERT, [this.day, kindId, cohort.eval, cohort.party, ...block]);
      }
    }
  }
}
