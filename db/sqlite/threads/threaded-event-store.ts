import { availableParallelism } from "node:os";
import type Sqlite from "better-sqlite3";
import type { EventKey } from "../../../lib/event/event";
import type { ExportFormat } from "../../../lib/export/encode";
import type { EncodedScan } from "../../../lib/export/encode-events";
import type { EventFilter } from "../../../lib/filter/filter";
import type { AggregateQuery, Dimension, Measure, Row, ScanQuery, VolumeBucket } from "../../../lib/store/query";
import type { EventRows } from "../decode-events";
import { SqliteEventStore } from "../sqlite-event-store";
import { QuestionPool } from "./question-pool";

/** With two, one long question leaves a thread for pages. A page seldom has more than four to ask at once. */
const THREADS = Math.max(2, Math.min(4, availableParallelism()));
/** This connection is left with decisions, runs and the ledger. */
const CACHE_KIB = 16 * 1024;

/** A server's store. It answers on other threads, so that a page's questions run side by side and a long one holds up nobody else. */
export class ThreadedEventStore extends SqliteEventStore {
  readonly #pool: QuestionPool;

  /** `script` is the bundle of question-thread.ts. */
  constructor(sqlite: Sqlite.Database, script: string) {
    super(sqlite, CACHE_KIB);
    this.#pool = new QuestionPool(script, sqlite.name, THREADS);
  }

  override aggregate<D extends Dimension, M extends Measure>(query: AggregateQuery<D, M>) {
    return this.#pool.ask<Row<D, M>[]>({ aggregate: query });
  }

  override histogram(filter: EventFilter, measure: Measure) {
    return this.#pool.ask<VolumeBucket[]>({ histogram: [filter, measure] });
  }

  override scanRows(query: ScanQuery) {
    return this.#pool.ask<EventRows>({ scanRows: query });
  }

  encodeScan(query: ScanQuery, format: ExportFormat) {
    return new Promise<EncodedScan>((resolve, reject) => {
      const bytes = this.#pool.ask<Uint8Array<ArrayBuffer>>({ encodeScan: [query, format] }, (lastKey) =>
        resolve({ resumeAfter: lastKey as EventKey | null, bytes: () => bytes }),
      );
      bytes.catch(reject);
    });
  }

  override close() {
    return this.#pool.close();
  }
}
