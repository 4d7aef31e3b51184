import { type EgressEvent, type EventKey, isWrite } from "../../../lib/event/event";
import { resourceHash } from "../../../lib/event/resource";
import { DAY_MS, dayOf, mergePeriods, type Period, periodOfDays } from "../../../lib/time/periods";
import type { Connection } from "../connection";
import { EVENT_JOINS, sqlOf } from "../layout";
import { dayRange } from "../query/conditions";
import { joinsFor } from "../statement";
import type { EncodedEvent } from "./dictionaries";

// The index behind the filter `written`. Most URLs occur once, so an index on all resources would cost more than the events themselves.
// - `written_events` has a row for each allowed write and each later event on its resource. A Bloom filter of the written resources
//   picks them from each batch, so it may have a few more.
// - `written_resources` has each resource's first write. A query joins the two, which drops those extra rows.
// - `written_changes` tells the next refresh from when on first writes may have changed, and which stored events a late write may concern.

const COLUMNS = [
  "day",
  "destination_id",
  "time_ms",
  "fingerprint",
  "resource_hash",
  "actor_id",
  "endpoint_id",
  "kind_id",
  "wrote",
];
const FILTER_WORDS = 2 ** 20;

/** A Bloom filter with three bits of one word for each hash. */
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

const wrote = ({ decision, access }: EgressEvent) => decision === "allowed" && isWrite(access);

/** Indexes the stored events of a period. The limit keeps SQLite from working out a hash twice. */
const RESCAN = `INSERT OR IGNORE INTO written_events (${COLUMNS.join(", ")})
  SELECT t.time_ms / ${DAY_MS}, p.destination_id, t.time_ms, t.fingerprint, t.hash, s.actor_id, t.endpoint_id, v.kind_id,
    k.decision = 'allowed' AND k.access IN ('write', 'likely_write')
  FROM (
    SELECT t.time_ms, t.fingerprint, t.endpoint_id, t.sender_id, t.variant_id, hash_if_written(${sqlOf("resource")}) AS hash
    FROM event_rows t CROSS JOIN ${EVENT_JOINS.p} WHERE t.time_ms >= :fromMs AND t.time_ms < :toMs LIMIT -1
  ) t ${joinsFor(EVENT_JOINS, "p. s. k.")} WHERE t.hash IS NOT NULL`;

export class WrittenEvents {
  readonly #written = new HashFilter();
  #knownVersion = -1;

  constructor(private readonly connection: Connection) {
    connection.sqlite.function("hash_if_written", { directOnly: true }, (resource) => {
      const hash = resourceHash(resource as string | null);
      return this.#written.mayHave(hash) ? hash : null;
    });
  }

  /** Indexes events that are about to be inserted. */
  record(events: readonly EncodedEvent[]): void {
    if (events.length === 0) return;
    this.#catchUp();
    let firstWriteMs = Number.POSITIVE_INFINITY;
    for (const { event } of events) {
      if (event.resource === null || !wrote(event)) continue;
      this.#written.add(resourceHash(event.resource));
      firstWriteMs = Math.min(firstWriteMs, event.timeMs);
    }
    const newestMs = this.connection.value<number>("SELECT max(time_ms) FROM event_rows") ?? Number.NEGATIVE_INFINITY;
    if (firstWriteMs <= newestMs) this.#note({ fromMs: firstWriteMs, toMs: newestMs + 1 }, true);
    this.#insert(events);
    this.#knownVersion = this.connection.bump("written_events");
  }

  forget({ timeMs, fingerprint }: EventKey, destinationId: number): void {
    const sql = "DELETE FROM written_events WHERE day = ? AND destination_id = ? AND time_ms = ? AND fingerprint = ?";
    const { changes } = this.connection.run(sql, [dayOf(timeMs), destinationId, timeMs, fingerprint]);
    if (changes > 0) this.#note({ fromMs: timeMs, toMs: timeMs }, false);
  }

  /** Indexes the events that a late write came before, and finds the first writes again. */
  refresh(): void {
    const { connection } = this;
    const noted = connection.rows<Period & { id: number; rescan: number }>(
      "SELECT rowid AS id, from_ms AS fromMs, to_ms AS toMs, rescan FROM written_changes",
    );
    if (noted.length === 0) return;
    for (const period of mergePeriods(noted.filter(({ rescan }) => rescan))) {
      for (const day of connection.column<number>("SELECT day FROM days WHERE day BETWEEN ? AND ?", dayRange(period))) {
        const { fromMs, toMs } = periodOfDays(day);
        const part = { fromMs: Math.max(fromMs, period.fromMs), toMs: Math.min(toMs, period.toMs) };
        connection.writing(() => {
          this.#catchUp();
          connection.run(RESCAN, part);
        });
      }
    }
    connection.writing(() => {
      const fromMs = connection.value<number>("SELECT min(from_ms) FROM written_changes") ?? 0;
      for (const statement of REPLAY) connection.run(statement, { fromMs, fromDay: dayOf(fromMs) });
      const lastNoted = noted.reduce((last, { id }) => Math.max(last, id), 0);
      connection.run("DELETE FROM written_changes WHERE rowid <= ? OR NOT rescan", [lastNoted]);
    });
  }

  #insert(events: readonly EncodedEvent[]): void {
    const rows: [day: number, destinationId: number, timeMs: number, ...rest: number[]][] = [];
    for (const { event, endpoint, sender, variant } of events) {
      const hash = resourceHash(event.resource);
      if (!this.#written.mayHave(hash)) continue;
      const { timeMs, fingerprint } = event;
      rows.push([
        dayOf(timeMs),
        endpoint.destinationId,
        timeMs,
        fingerprint,
        hash,
        sender.actorId,
        endpoint.id,
        variant.kindId,
        Number(wrote(event)),
      ]);
    }
    const inserter = this.connection.inserting("written_events", COLUMNS, "ON CONFLICT DO NOTHING");
    // Rows that reach a B-tree in its own order cost less.
    for (const row of rows.sort((a, b) => a[0] - b[0] || a[1] - b[1])) inserter.putAll(row);
    const fromMs = rows.reduce((first, [, , timeMs]) => Math.min(first, timeMs), Number.POSITIVE_INFINITY);
    if (inserter.finish() > 0) this.#note({ fromMs, toMs: fromMs }, false);
  }

  #note({ fromMs, toMs }: Period, rescan: boolean): void {
    this.connection.run("INSERT INTO written_changes VALUES (?, ?, ?)", [fromMs, toMs, Number(rescan)]);
  }

  /** Learns the writes that other processes stored. */
  #catchUp(): void {
    const version = this.connection.counter("written_events");
    if (version === this.#knownVersion) return;
    const hashes = `(SELECT resource_hash FROM written_resources UNION ALL
      SELECT resource_hash FROM written_events WHERE wrote AND day >= (SELECT min(from_ms) / ${DAY_MS} FROM written_changes))`;
    this.connection.each("resource_hash", hashes, [], (hash: number) => this.#written.add(hash));
    this.#knownVersion = version;
  }
}

/** Forgets the first writes from a time on, and finds them again. Those of pruned days could not be found, so they stay. */
const REPLAY = [
  `DELETE FROM written_resources WHERE first_write_ms >= :fromMs AND first_write_ms / ${DAY_MS} NOT IN (SELECT day FROM days WHERE frozen)`,
  `INSERT INTO written_resources (resource_hash, first_write_ms)
   SELECT resource_hash, time_ms FROM written_events WHERE day >= :fromDay AND time_ms >= :fromMs AND wrote
   ON CONFLICT DO UPDATE SET first_write_ms = excluded.first_write_ms WHERE excluded.first_write_ms < first_write_ms`,
];
