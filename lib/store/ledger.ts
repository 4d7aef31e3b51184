import type { EventKey } from "../event/event";

/** records = stored + merged + skipped + duplicate + rejected */
export interface RecordCounts {
  records: number;
  stored: number;
  merged: number;
  skipped: number;
  duplicate: number;
  rejected: number;
}

export const COUNT_NAMES = ["records", "stored", "merged", "skipped", "duplicate", "rejected"] as const;

export function noCounts(): RecordCounts {
  return { records: 0, stored: 0, merged: 0, skipped: 0, duplicate: 0, rejected: 0 };
}

export function addCounts(total: RecordCounts, more: RecordCounts): void {
  for (const name of COUNT_NAMES) total[name] += more[name];
}

/** Why records did not become events, or what else is wrong with a file. */
export interface Remark {
  /** `lost` is the source's own report that it dropped records, and `warning` is about the whole file. */
  type: "skipped" | "rejected" | "lost" | "warning";
  reason: string;
  count: number;
  /** One example, shortened and with secrets redacted. */
  line: number | null;
  text: string | null;
  /** The log time of a loss. */
  timeMs: number | null;
}

export interface FileOrigin {
  source: string;
  path: string;
  format: string;
}

/** A stretch of a file that was read and committed as one batch. */
export interface Segment extends FileOrigin {
  /** A digest of the file's text from its start to this segment's end, and any options that shaped its events. */
  id: string;
  /** A digest of the file's text up to its first record, which finds its segments under any name. */
  head: string;
  startByte: number;
  endByte: number;
  lines: number;
  counts: RecordCounts;
  /** Set for a last line without a newline: the events to withdraw if that line turns out to go on. */
  provisional: EventKey[] | null;
  ingestedMs: number;
}

export interface FileAccount extends FileOrigin {
  counts: RecordCounts;
  lastIngestedMs: number;
  /** When one of its lines was last rejected. */
  lastRejectedMs: number | null;
}

export interface WorkerStatus {
  /** The machine's name and the process id. */
  id: string;
  paths: string[];
  /** `waiting` is for a path that it should follow, and that is gone. */
  state: "reading" | "detecting" | "following" | "waiting" | "stopped" | "failed";
  /** Why it failed, or what it cannot read. */
  error: string | null;
  startedMs: number;
  heartbeatMs: number;
}
