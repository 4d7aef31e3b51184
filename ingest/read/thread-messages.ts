import type { Lease } from "../../lib/reconcile/address-book";
import type { Settings } from "../../lib/settings/settings";
import type { Segment } from "../../lib/store/ledger";
import type { SentEvents } from "./entry-link";
import type { ReadBatch, ReadJob, ReadStep } from "./read-log";

export interface ThreadData {
  settings: Settings;
  leases: Lease[];
}

export type ToThread =
  | { type: "read"; job: ReadJob }
  | { type: "segments"; segments: Segment[] }
  /** Where they have grown old, a batch's buffers would wait long to be freed. Sent back, they are young garbage. */
  | { type: "stored"; spent: ArrayBuffer[] };

export type FromThread =
  | Exclude<ReadStep, { type: "batch" }>
  | { type: "batch"; batch: Omit<ReadBatch, "events"> & { events: SentEvents } }
  | { type: "ask"; head: string }
  | { type: "done" }
  | { type: "failed"; message: string; isUsage: boolean };

/** What moves between threads without a copy. */
export function buffersOf({ numbers, text }: SentEvents): ArrayBuffer[] {
  return [numbers.buffer, text.buffer] as ArrayBuffer[];
}
