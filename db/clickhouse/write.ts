import type { EventKey } from "../../lib/event/event";
import { packEvents } from "../../lib/event/event-packer";
import { FIELD, type PackedEvents, ROW_WIDTH } from "../../lib/event/packed-events";
import type { Batch } from "../../lib/store/event-store";
import { dayOf, type Period } from "../../lib/time/periods";
import type { Connection } from "./connection";
import { countChange } from "./days";
import { type RowIdentity, WRITE_COLUMNS, writeDeletion, writeEvents } from "./event-rows";
import { KeyMap } from "./key-map";
import { readLedgerFor, recordedTags, recordSegment, tagOf } from "./ledger";
import { RowBinary } from "./row-binary";
import { duringAny, isIn } from "./sql";
import { EVENT_DAY } from "./totals";

// ClickHouse has no transactions. A batch counts once its segment is in the ledger, and that is written last. Until then it will
// be read again, and its rows replace those that the first attempt left.

/** The tag of events that come from no segment. */
const NO_SEGMENT = 0;

const TYPICAL_ROW_BYTES = 256;
const KEYS_PER_LOOKUP = 200_000;

interface StoredRow extends RowIdentity {
  deleted: boolean;
}

export async function write(connection: Connection, batch: Batch): Promise<{ duplicates: number }> {
  const { read } = batch;
  const parts = [packEvents(batch.add)];
  const added = parts.map(keysOf);
  const [ledger, stored] = await Promise.all([
    read ? readLedgerFor(connection, read) : null,
    storedRows(connection, [batch.remove, ...added].flat()),
  ]);
  if (read && ledger?.isRecorded) return { duplicates: read.segment.counts.stored };

  const recorded = await recordedTags(connection, [...new Set([...stored.values()].map(({ segment }) => segment))]);
  const tag = read ? tagOf(read.segment) : NO_SEGMENT;
  // Another worker may have recorded this very segment meanwhile, and its events are still no duplicates of themselves.
  recorded.delete(tag);
  const isKept = (row: StoredRow) => !row.deleted && (row.segment === NO_SEGMENT || recorded.has(row.segment));
  const { rows, days, duplicates } = encode(batch, added, { stored, isKept, tag });
  if (days.size > 0) {
    await countChange(connection, days.keys(), () => ({ begun: 1 }));
    await connection.server.send(`INSERT INTO ${connection.table("events")} (${WRITE_COLUMNS}) FORMAT RowBinary`, rows);
    await countChange(connection, days.keys(), (day) => ({ ended: 1, added: days.get(day) }));
  }
  if (read && ledger) {
    const lossDays = read.remarks.flatMap(({ type, timeMs }) => (type === "lost" && timeMs ? [dayOf(timeMs)] : []));
    await recordSegment(connection, read, ledger, duplicates);
    await countChange(connection, new Set(lossDays), () => ({ noted: 1 }));
  }
  return { duplicates };
}

function keysOf({ count, numbers }: PackedEvents): EventKey[] {
  return Array.from({ length: count }, (_, index) => ({
    timeMs: numbers[index * ROW_WIDTH + FIELD.timeMs] as number,
    fingerprint: numbers[index * ROW_WIDTH + FIELD.fingerprint] as number,
  }));
}

/** New rows and deletions go into one insert, so that a worker that is killed sends both or neither. */
function encode(
  batch: Batch,
  added: readonly EventKey[][],
  { stored, isKept, tag }: { stored: KeyMap<StoredRow>; isKept(row: StoredRow): boolean; tag: number },
) {
  const out = new RowBinary(TYPICAL_ROW_BYTES * added.reduce((sum, keys) => sum + keys.length, 1));
  const removed = new KeyMap<EventKey>();
  for (const key of batch.remove) removed.set(key);
  const written = new KeyMap<EventKey>();
  const days = new Map<number, number>();
  const grow = ({ timeMs }: EventKey, events: number) => days.set(dayOf(timeMs), (days.get(dayOf(timeMs)) ?? 0) + events);
  const displaced: StoredRow[] = [];
  let duplicates = 0;

  function identify(key: EventKey, rarity: number): RowIdentity | null {
    const old = stored.get(key);
    const kept = old && isKept(old) ? old : null;
    if (written.get(key) || (kept && !removed.get(key))) {
      duplicates++;
      return null;
    }
    written.set(key);
    // Its place in the table changes, so the new row would not replace the old one.
    if (old && !old.deleted && old.rarity !== rarity) displaced.push(old);
    grow(key, old && !old.deleted ? 0 : 1);
    return {
      rarity,
      timeMs: key.timeMs,
      fingerprint: key.fingerprint,
      version: old ? old.version + 1 : 0,
      segment: kept?.segment ?? tag,
    };
  }

  for (const [part, packed] of [packEvents(batch.add)].entries())
    writeEvents(out, packed, (index, rarity) => identify(added[part]?.[index] as EventKey, rarity));
  for (const key of removed.values()) {
    const old = stored.get(key);
    if (!old || old.deleted || written.get(key)) continue;
    displaced.push(old);
    grow(key, -1);
  }
  for (const old of displaced) writeDeletion(out, { ...old, version: old.version + 1 });
  return { rows: out.finish(), days, duplicates };
}

/** The latest row of each of these keys that has one. Most of a batch is later than all that is stored, and needs no lookup. */
async function storedRows(connection: Connection, keys: readonly EventKey[]): Promise<KeyMap<StoredRow>> {
  const stored = new KeyMap<StoredRow>();
  if (keys.length === 0) return stored;
  const events = connection.table("events");
  const spans = await connection.server.tuples<[day: number, firstMs: number, lastMs: number]>(
    `SELECT ${EVENT_DAY} AS day, min(time_ms), max(time_ms) FROM ${events} WHERE ${duringAny(spansOf(keys))} GROUP BY day`,
  );
  const occupied = new Map(spans.map(([day, firstMs, lastMs]) => [day, { firstMs, lastMs }]));
  const candidates = keys.filter(({ timeMs }) => {
    const span = occupied.get(dayOf(timeMs));
    return span && timeMs >= span.firstMs && timeMs <= span.lastMs;
  });

  for (let first = 0; first < candidates.length; first += KEYS_PER_LOOKUP) {
    const some = candidates.slice(first, first + KEYS_PER_LOOKUP);
    const fingerprints = some.map(({ fingerprint }) => fingerprint);
    // A deletion that left one place has the same version as the row in the new place, which must come last.
    const rows = await connection.server.tuples<[number, number, number, number, number, number]>(
      `SELECT rarity, time_ms, fingerprint, version, segment, deleted FROM ${events}
       WHERE (${duringAny(spansOf(some))}) AND ${isIn("fingerprint", fingerprints)} ORDER BY version, deleted DESC`,
    );
    for (const [rarity, timeMs, fingerprint, version, segment, deleted] of rows) {
      stored.set({ rarity, timeMs, fingerprint, version, segment, deleted: deleted === 1 });
    }
  }
  return stored;
}

/** The time that these keys span on each of their days, in order. */
function spansOf(keys: readonly EventKey[]): Period[] {
  const spans = new Map<number, Period>();
  for (const { timeMs } of keys) {
    const span = spans.get(dayOf(timeMs));
    if (!span) spans.set(dayOf(timeMs), { fromMs: timeMs, toMs: timeMs + 1 });
    else if (timeMs < span.fromMs) span.fromMs = timeMs;
    else if (timeMs >= span.toMs) span.toMs = timeMs + 1;
  }
  return [...spans.values()].sort((a, b) => a.fromMs - b.fromMs);
}
