import type { EventKey } from "../../lib/event/event";
import { DAY_MS, dayOf, mergePeriods, type Period } from "../../lib/time/periods";
import type { Connection } from "./connection";
import { type EventFacts, type FactList, storedFacts } from "./event-facts";
import { inKeyOrder } from "./row-inserter";

const TOUCH_WIDTH = 9;
const FILTER_WORDS = 2 ** 20;

/** A Bloom filter with three bits of one word for each hash. A false match only adds a touch that no query joins. */
class HashFilter {
  readonly #words = new Int32Array(FILTER_WORDS);

  add(hash: number): void {
    (this.#words[hash & (FILTER_WORDS - 1)] as number) |= bitsOf(hash);
  }

  mayHave(hash: number): boolean {
    if (Number.isNaN(hash)) return false;
    const bits = bitsOf(hash);
    return ((this.#words[hash & (FILTER_WORDS - 1)] as number) & bits) === bits;
  }
}

function bitsOf(hash: number): number {
  const high = (hash / 2 ** 32) | 0;
  return (1 << high) | (1 << (high >> 5)) | (1 << (high >> 10));
}

/**
 * Keeps track of which events concern a written resource. Most URLs occur once, so an index on all resources would cost
 * more than the events themselves.
 */
export class Touches {
  readonly #written = new HashFilter();
  /** The rows that are about to be inserted, end to end. */
  #cells = new Float64Array(256 * TOUCH_WIDTH);
  #knownVersion = -1;

  constructor(private readonly connection: Connection) {}

  /** Learns of a write that is about to be stored. Should that fail, no harm is done. */
  expect(resourceHash: number): void {
    this.#written.add(resourceHash);
  }

  /** Records the touches among new events, whose writes were all expected. `newestStoredMs` is from before they were added. */
  record(events: FactList, firstWriteMs: number, newestStoredMs: number): void {
    this.#catchUp();
    if (firstWriteMs <= newestStoredMs) this.#note({ fromMs: firstWriteMs, toMs: newestStoredMs + 1 }, true);
    this.#insert(events);
    this.#knownVersion = this.connection.bump("touches");
  }

  forget({ timeMs, fingerprint }: EventKey, destinationId: number): void {
    const sql = "DELETE FROM touches WHERE day = ? AND destination_id = ? AND time_ms = ? AND fingerprint = ?";
    const { changes } = this.connection.run(sql, [dayOf(timeMs), destinationId, timeMs, fingerprint]);
    if (changes > 0) this.#note({ fromMs: timeMs, toMs: timeMs }, false);
  }

  /** Finds the touches that a late write revealed, and works out again who wrote first and who followed. */
  settle(): void {
    const { connection } = this;
    const noted = connection.rows<Period & { id: number; rescan: number }>(
      "SELECT rowid AS id, from_ms AS fromMs, to_ms AS toMs, rescan FROM touched_periods",
    );
    if (noted.length === 0) return;
    for (const period of mergePeriods(noted.filter(({ rescan }) => rescan))) {
      for (const page of storedFacts(connection, period)) {
        connection.writing(() => {
          this.#catchUp();
          this.#insert(page);
        });
      }
    }
    connection.writing(() => {
      const fromMs = connection.value<number>("SELECT min(from_ms) FROM touched_periods") ?? 0;
      for (const statement of REPLAY) connection.run(statement, { fromMs, fromDay: dayOf(fromMs) });
      const lastNoted = noted.reduce((last, { id }) => Math.max(last, id), 0);
      connection.run("DELETE FROM touched_periods WHERE rowid <= ? OR NOT rescan", [lastNoted]);
    });
  }

  #insert(events: FactList): void {
    let count = 0;
    let fromMs = Number.POSITIVE_INFINITY;
    events.eachOn(this.#written, (event) => {
      this.#hold(count++, event);
      if (event.timeMs < fromMs) fromMs = event.timeMs;
    });
    const cells = this.#cells;
    const cell = (row: number, column: number) => cells[row * TOUCH_WIDTH + column] as number;
    const rows = this.connection.inserting("INSERT OR IGNORE INTO touches", TOUCH_WIDTH);
    for (const row of inKeyOrder(
      count,
      (row) => cell(row, 0),
      (row) => cell(row, 1),
    )) {
      for (let column = 0; column < TOUCH_WIDTH; column++) rows.put(cell(row, column));
    }
    if (rows.finish() > 0) this.#note({ fromMs, toMs: fromMs }, false);
  }

  #hold(row: number, event: EventFacts): void {
    let at = row * TOUCH_WIDTH;
    if (at === this.#cells.length) {
      const full = this.#cells;
      this.#cells = new Float64Array(4 * full.length);
      this.#cells.set(full);
    }
    const cells = this.#cells;
    cells[at++] = dayOf(event.timeMs);
    cells[at++] = event.destinationId;
    cells[at++] = event.timeMs;
    cells[at++] = event.fingerprint;
    cells[at++] = event.resourceHash;
    cells[at++] = event.actorId;
    cells[at++] = event.endpointId;
    cells[at++] = event.kindId;
    cells[at] = Number(event.wrote);
  }

  #note({ fromMs, toMs }: Period, rescan: boolean): void {
    this.connection.run("INSERT INTO touched_periods VALUES (?, ?, ?)", [fromMs, toMs, Number(rescan)]);
  }

  /** Learns the writes that other processes stored. */
  #catchUp(): void {
    const version = this.connection.counter("touches");
    if (version === this.#knownVersion) return;
    const hashes = `(SELECT resource_hash FROM written_resources UNION ALL
      SELECT resource_hash FROM touches WHERE wrote AND day >= (SELECT min(from_ms) / 86400000 FROM touched_periods))`;
    this.connection.each("resource_hash", hashes, [], (hash: number) => this.#written.add(hash));
    this.#knownVersion = version;
  }
}

/** Forgets what was concluded from a time on, and concludes it again. Writers of the same millisecond tie harmlessly. */
const REPLAY = [
  // The first writes of pruned days could not be found again.
  `DELETE FROM written_resources WHERE first_write_ms >= :fromMs AND first_write_ms / ${DAY_MS} NOT IN (SELECT day FROM days WHERE frozen)`,
  "UPDATE written_resources SET shared_ms = NULL WHERE shared_ms >= :fromMs",
  `INSERT INTO written_resources
   SELECT resource_hash, min(time_ms), actor_id, NULL FROM touches
   WHERE day >= :fromDay AND time_ms >= :fromMs AND wrote GROUP BY resource_hash
   ON CONFLICT DO UPDATE SET first_write_ms = excluded.first_write_ms, first_writer_id = excluded.first_writer_id
   WHERE excluded.first_write_ms < first_write_ms`,
  `UPDATE written_resources SET shared_ms = followed.time_ms FROM (
     SELECT t.resource_hash, min(t.time_ms) AS time_ms FROM touches t CROSS JOIN written_resources w USING (resource_hash)
     WHERE t.day >= :fromDay AND t.time_ms >= max(:fromMs, w.first_write_ms) AND t.actor_id != w.first_writer_id AND w.shared_ms IS NULL
     GROUP BY t.resource_hash) AS followed
   WHERE followed.resource_hash = written_resources.resource_hash`,
];
