import { DAY_MS } from "../../../lib/time/periods";
import type { Connection } from "../connection";
import { BYTES_OFFSET, COLUMNS, MAX_BLOCK_VISITS, packColumn, UNKNOWN_BYTES } from "./columns";

/** A row of `visits`. NaN means null. */
export interface VisitRow {
  domainId: number;
  endpointId: number;
  events: number;
  sentUnknown: number;
  bytesSent: number;
  bytesReceived: number;
  firstMs: number;
  lastMs: number;
}

/** The actors of one eval and party. */
export interface Cohort {
  eval: string;
  party: number;
  /** By kind: the cells of its visits, in the order of `COLUMNS`. */
  cells: Map<number, number[]>;
}

const WIDTH = COLUMNS.length;
const INSERT = `INSERT INTO visit_blocks (day, kind_id, eval, party, length, first_domain_id, last_domain_id, ${COLUMNS.join(", ")})
  VALUES (?, ?, ?, ?, ?, ?, ?${", ?".repeat(WIDTH)})`;

const storedBytes = (bytes: number) => (Number.isNaN(bytes) ? UNKNOWN_BYTES : bytes + BYTES_OFFSET);

/** Collects a day's visits, in the order of their domains, and replaces its blocks with them. */
export class DayBlocks {
  readonly #cohorts = new Map<string, Cohort>();

  constructor(private readonly day: number) {}

  cohortOf(evalName: string, party: number): Cohort {
    const key = `${party}${evalName}`;
    const cohort = this.#cohorts.get(key) ?? { eval: evalName, party, cells: new Map() };
    this.#cohorts.set(key, cohort);
    return cohort;
  }

  add(cohort: Cohort, kindId: number, actorId: number, visit: VisitRow): void {
    let cells = cohort.cells.get(kindId);
    if (!cells) {
      cells = [];
      cohort.cells.set(kindId, cells);
    }
    const dayMs = this.day * DAY_MS;
    cells.push(
      visit.domainId,
      visit.events,
      actorId,
      visit.endpointId,
      visit.sentUnknown,
      storedBytes(visit.bytesSent),
      storedBytes(visit.bytesReceived),
      visit.firstMs - dayMs,
      visit.lastMs - dayMs,
    );
  }

  save(connection: Connection): void {
    connection.run("DELETE FROM visit_blocks WHERE day = ?", [this.day]);
    const scratch = new Float64Array(MAX_BLOCK_VISITS);
    for (const cohort of this.#cohorts.values()) {
      for (const [kindId, cells] of cohort.cells) {
        for (let start = 0; start < cells.length; start += MAX_BLOCK_VISITS * WIDTH) {
          const length = Math.min(MAX_BLOCK_VISITS, (cells.length - start) / WIDTH);
          const values = scratch.subarray(0, length);
          const blobs = COLUMNS.map((_, column) => {
            for (let row = 0; row < length; row++) values[row] = cells[start + row * WIDTH + column] as number;
            return packColumn(values);
          });
          const domainIds = [cells[start], cells[start + (length - 1) * WIDTH]] as number[];
          connection.run(INSERT, [this.day, kindId, cohort.eval, cohort.party, length, ...domainIds, ...blobs]);
        }
      }
    }
  }
}
