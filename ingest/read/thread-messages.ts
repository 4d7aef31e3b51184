import type { Lease } from "../../lib/reconcile/address-book";
import type { Settings } from "../../lib/settings/settings";
import type { Segment } from "../../lib/store/ledger";
import type { SentEvents } from "./entry-link";
import type { ReadBatch, ReadJob, ReadStep } from "./read-log";

/** The first message to a thread. */
export interface ThreadData {
  settings: Settings;
  leases: Lease[];
}

export type ToThread =
  | { type: "read"; job: ReadJob }
  | { type: "segments"; segments: Segment[] }
  /** The oldest batch is done with, and the reader may overwrite its memory. */
  | { type: "stored" };

export type FromThread =
  | Exclude<ReadStep, { type: "batch" }>
  | { type: "batch"; batch: Omit<ReadBatch, "events"> & { events: SentEvents } }
  | { type: "ask"; head: string }
  | { type: "done" }
  | { type: "failed"; message: string; isUsage: boolean };
