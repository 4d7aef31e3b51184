import { distinct } from "../lib/collections";
import type { EgressEvent } from "../lib/event/event";
import { MAX_JOIN_GAP_MS } from "../lib/event/normalise";
import { unpackEvents } from "../lib/event/packed-events";
import { joinRecords } from "../lib/join/join";
import type { EventStore } from "../lib/store/event-store";
import type { RecordCounts } from "../lib/store/ledger";
import { scanAll } from "../lib/store/scan-all";
import type { ReadBatch } from "./read/read-log";

/** Joins a batch's records with what is stored, commits it, and says what became of them. */
export async function storeBatch(store: EventStore, batch: ReadBatch): Promise<RecordCounts> {
  const { events, joinable, runs, segment, remarks, outgrown } = batch;
  if (runs.length > 0) await store.saveRuns(runs);

  const joined = joinRecords(joinable, await storedPartners(store, joinable));
  const counts = {
    ...segment.counts,
    stored: segment.counts.stored + joined.stored,
    merged: joined.merged,
    duplicate: joined.duplicate,
  };
  const { duplicates } = await store.write({
    remove: [...(outgrown?.events ?? []), ...joined.remove],
    add: [...unpackEvents(events), ...joined.add],
    read: { segment: { ...segment, counts }, remarks, supersedes: outgrown?.id ?? null },
  });
  return { ...counts, stored: counts.stored - duplicates, duplicate: counts.duplicate + duplicates };
}

async function storedPartners(store: EventStore, records: EgressEvent[]): Promise<EgressEvent[]> {
  if (records.length === 0) return [];
  return scanAll(store, {
    scope: "all",
    connections: distinct(records.map(({ connection }) => connection)),
    fromMs: Math.max(
      0,
      records.reduce((first, { timeMs }) => Math.min(first, timeMs), Number.POSITIVE_INFINITY) - MAX_JOIN_GAP_MS,
    ),
    toMs: records.reduce((last, { timeMs, durationMs }) => Math.max(last, timeMs + (durationMs ?? 0)), 0) + MAX_JOIN_GAP_MS,
  });
}
