import type Sqlite from "better-sqlite3";
import { packEvents } from "../../lib/event/event-packer";
import type { EventFilter } from "../../lib/filter/filter";
import type { RunInfo } from "../../lib/run/run";
import type { Batch, DayState, EventStore } from "../../lib/store/event-store";
import type { Remark, WorkerStatus } from "../../lib/store/ledger";
import type { AggregateQuery, Dimension, Measure, ScanQuery } from "../../lib/store/query";
import { dayOf, type Period } from "../../lib/time/periods";
import { aggregate, histogram } from "./aggregate";
import { Connection } from "./connection";
import { closedRollups, DayChanges } from "./day-changes";
import { decodeEvents, type EventRows } from "./decode-events";
import { createEncoder, type EncodedEvents, type Encoder } from "./dictionaries";
import { EncodedFacts } from "./event-facts";
import { hasSegment, readFiles, readRemarks, readSegments, readWorkers, recordSegment, saveWorker } from "./ledger";
import { prune } from "./prune";
import { RollupBatch } from "./rollup-batch";
import { readRuns, saveRuns } from "./runs";
import { scan } from "./scan";
import { rebuildStale, totalUnsettled } from "./settle";
import { Touches } from "./touches";
import { insertEvents, removeEvents } from "./write-events";

const CACHE_KIB = 48 * 1024;
/** Each checkpoint waits for the disk twice, and the default would mean one for every batch. */
const CHECKPOINT_PAGES = 6000;

export class SqliteEventStore implements EventStore {
  readonly #connection: Connection;
  readonly #touches: Touches;
  readonly #rollups = new RollupBatch();
  #encoder: Encoder | null = null;

  constructor(sqlite: Sqlite.Database, cacheKiB = CACHE_KIB) {
    sqlite.pragma(`cache_size = -${cacheKiB}`);
    sqlite.pragma(`wal_autocheckpoint = ${CHECKPOINT_PAGES}`);
    this.#connection = new Connection(sqlite);
    this.#touches = new Touches(this.#connection);
  }

  async aggregate<D extends Dimension, M extends Measure>(query: AggregateQuery<D, M>) {
    return this.#connection.reading(() => aggregate(this.#connection, query));
  }

  async histogram(filter: EventFilter, measure: Measure) {
    return this.#connection.reading(() => histogram(this.#connection, filter, measure));
  }

  async scan(query: ScanQuery) {
    return decodeEvents(await this.scanRows(query));
  }

  async scanRows(query: ScanQuery): Promise<EventRows> {
    return this.#connection.reading(() => scan(this.#connection, query));
  }

  async runs(selection: { names?: readonly string[]; active?: Period }) {
    return readRuns(this.#connection, selection);
  }

  async days(): Promise<DayState[]> {
    const rows = this.#connection.tuples<[number, number, number, number]>(
      "SELECT day, revision, events, frozen FROM days ORDER BY day",
    );
    return rows.map(([day, revision, events, frozen]) => ({ day, revision, events, frozen: frozen === 1 }));
  }

  async files() {
    return readFiles(this.#connection);
  }

  async remarks(types: readonly Remark["type"][] = ["skipped", "rejected", "lost", "warning"]) {
    return readRemarks(this.#connection, types);
  }

  async workers() {
    return readWorkers(this.#connection);
  }

  async write(batch: Batch): Promise<{ duplicates: number }> {
    const connection = this.#connection;
    const encoded = this.#encode(batch);
    const facts = new EncodedFacts(encoded);
    // Summing happens between the transactions, which leaves other writers a gap.
    const rollups = this.#rollups;
    rollups.clear();
    let firstWriteMs = Number.POSITIVE_INFINITY;
    facts.each((event) => {
      rollups.add(event);
      if (!event.wrote || Number.isNaN(event.resourceHash)) return;
      this.#touches.expect(event.resourceHash);
      firstWriteMs = Math.min(firstWriteMs, event.timeMs);
    });
    const added = rollups.eventsByDay();

    return connection.writing(() => {
      if (batch.read && hasSegment(connection, batch.read.segment)) return { duplicates: batch.read.segment.counts.stored };
      const changes = new DayChanges();
      for (const [day, count] of added) changes.of(day).gainedEvents += count;
      for (const { type, timeMs } of batch.read?.remarks ?? []) if (type === "lost" && timeMs !== null) changes.of(dayOf(timeMs));
      removeEvents(connection, batch.remove, changes, this.#touches);
      const newestStoredMs = connection.value<number>("SELECT max(time_ms) FROM event_rows") ?? Number.NEGATIVE_INFINITY;
      let duplicates = 0;
      for (const events of encoded) duplicates += insertEvents(connection, events, changes).duplicates;

      changes.save(connection);
      rollups.save(connection, closedRollups(connection));
      if (added.size > 0) this.#touches.record(facts, firstWriteMs, newestStoredMs);
      if (batch.read) recordSegment(connection, batch.read, duplicates);
      return { duplicates };
    });
  }

  #encode(batch: Batch): EncodedEvents[] {
    try {
      const encoder = this.#encoder ?? createEncoder(this.#connection);
      this.#encoder = encoder;
      return this.#connection.writing(() => [encoder(packEvents(batch.add))]);
    } catch (error) {
      this.#encoder = null;
      throw error;
    }
  }

  async refreshRollups() {
    rebuildStale(this.#connection);
    totalUnsettled(this.#connection);
    this.#touches.settle();
  }

  async saveRuns(runs: readonly RunInfo[]) {
    this.#connection.writing(() => saveRuns(this.#connection, runs));
  }

  async segments(head: string) {
    return readSegments(this.#connection, head);
  }

  async prune(beforeDay: number, keepDestinations: readonly string[]) {
    await this.refreshRollups();
    return { deleted: prune(this.#connection, beforeDay, keepDestinations) };
  }

  async heartbeat(worker: WorkerStatus) {
    saveWorker(this.#connection, worker);
  }

  /** The connection belongs to the workspace. */
  async close() {}
}
