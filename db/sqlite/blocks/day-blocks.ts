import { DAY_MS } from "../../../lib/time/periods";
import type { Connection } from "../connection";
import { BYTES_OFFSET, COLUMNS, MAX_BLOCK_VISITS, packColumn, UNKNOWN_BYTES } from "./columns";

/** A row of `visits`. NaN means null. */
export interface VisitRow {
  destinationId: number;
  endpointId: number;
  events: number;
  sentUnknown: number;
  bytesSent: number;
  bytesReceived: number;
  firstMs: number;
  lastMs: number;
}

const WIDTH = COLUMNS.length;
const FIRST_VISITS = 16;
const INSERT = `INSERT INTO visit_blocks (day, kind_id, eval, party, length, first_destination_id, last_destination_id, ${COLUMNS.join(", ")})
  VALUES (?, ?, ?, ?, ?, ?, ?${", ?".repeat(WIDTH)})`;

type Block = [length: number, firstDestinationId: number, lastDestinationId: number, ...columns: Buffer[]];

const storedBytes = (bytes: number) => (Number.isNaN(bytes) ? UNKNOWN_BYTES : bytes + BYTES_OFFSET);
const column = new Float64Array(MAX_BLOCK_VISITS);

/** The blocks of one cohort and kind. Each is packed as soon as it is full, so that a day's visits take little memory. */
class BlockSeries {
  readonly #blocks: Block[] = [];
  /** Visit after visit, each in the order of `COLUMNS`. */
  #cells = new Float64Array(FIRST_VISITS * WIDTH);
  #length = 0;

  add(actorId: number, visit: VisitRow, dayMs: number): void {
    let at = this.#length * WIDTH;
    if (at === this.#cells.length) {
      const full = this.#cells;
      this.#cells = new Float64Array(4 * full.length);
      this.#cells.set(full);
    }
    const cells = this.#cells;
    cells[at++] = visit.destinationId;
    cells[at++] = visit.events;
    cells[at++] = actorId;
    cells[at++] = visit.endpointId;
    cells[at++] = visit.sentUnknown;
    cells[at++] = storedBytes(visit.bytesSent);
    cells[at++] = storedBytes(visit.bytesReceived);
    cells[at++] = visit.firstMs - dayMs;
    cells[at] = visit.lastMs - dayMs;
    if (++this.#length === MAX_BLOCK_VISITS) this.#pack();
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

/** Collects a day's visits, in the order of their destinations, and replaces its blocks with them. */
export class DayBlocks {
  readonly #cohorts = new Map<string, Cohort>();

  constructor(private readonly day: number) {}

  cohortOf(evalName: string, party: number): Cohort {
    const key = `${party}${evalName}`;
    const cohort = this.#cohorts.get(key) ?? { eval: evalName, party, byKind: new Map() };
    this.#cohorts.set(key, cohort);
    return cohort;
  }

  add({ byKind }: Cohort, kindId: number, actorId: number, visit: VisitRow): void {
    let series = byKind.get(kindId);
    if (!series) {
      series = new BlockSeries();
      byKind.set(kindId, series);
    }
    series.add(actorId, visit, this.day * DAY_MS);
  }

  save(connection: Connection): void {
    connection.run("DELETE FROM visit_blocks WHERE day = ?", [this.day]);
    for (const cohort of this.#cohorts.values()) {
      for (const [kindId, series] of cohort.byKind) {
        for (const block of series.finish()) connection.run(INSERT, [this.day, kindId, cohort.eval, cohort.party, ...block]);
      }
    }
  }
}
