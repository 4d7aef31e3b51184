import type { EventKey } from "../event/event";
import type { EventReader } from "../store/event-store";
import type { ScanQuery } from "../store/query";
import { type ExportFormat, encodeRows } from "./encode";
import { EXPORTED_EVENT_COLUMNS } from "./event-columns";

/** A page is known before it is encoded, so the next can be read meanwhile. */
export interface EncodedScan {
  /** The last event's key, unless the page was not full. */
  resumeAfter: EventKey | null;
  /** In memory of their own, which moves to another thread without a copy. */
  bytes(): Promise<Uint8Array<ArrayBuffer>>;
}

/** One page of events as the rows of a file. That is far cheaper to hand to another thread than the events. */
export async function encodeScan(
  reader: Pick<EventReader, "scan">,
  query: ScanQuery,
  format: ExportFormat,
): Promise<EncodedScan> {
  const events = await reader.scan(query);
  const last = events[query.limit - 1];
  return {
    resumeAfter: last ? { timeMs: last.timeMs, fingerprint: last.fingerprint } : null,
    bytes: async () => new TextEncoder().encode(encodeRows({ columns: EXPORTED_EVENT_COLUMNS }, events, format)),
  };
}
