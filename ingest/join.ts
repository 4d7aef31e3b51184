import { distinct } from "../lib/collections";
import type { EgressEvent, EventKey } from "../lib/event/event";
import { MAX_JOIN_GAP_MS } from "../lib/event/normalise";
import { joinRecords } from "../lib/join/join";
import type { EventStore } from "../lib/store/event-store";
import type { RecordCounts } from "../lib/store/ledger";
import { scanAll } from "../lib/store/scan-all";
import type { ReadBatch } from "./read/read-log";

/** What a batch does to the stored events, and how its records count. */
export interface Change {
  remove: EventKey[];
  add: EgressEvent[];
  counts: RecordCounts;
}

/** Makes each request count once, by comparing a batch's records with each other and with what is stored. */
export async function joinBatch(store: EventStore, { events, joinable, segment, outgrown }: ReadBatch): Promise<Change> {
  const joined = joinRecords(joinable, await storedPartners(store, joinable));
  return {
    remove: [...(outgrown?.events ?? []), ...joined.remove],
    add: events.concat(joined.add),
    counts: {
      ...segment.counts,
      stored: segment.counts.stored + joined.stored,
      merged: joined.merged,
      duplicate: joined.duplicate,
    },
  };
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
