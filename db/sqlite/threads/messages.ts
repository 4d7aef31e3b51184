import type { ExportFormat } from "../../../lib/export/encode";
import type { EventFilter } from "../../../lib/filter/filter";
import type { AggregateQuery, Dimension, Measure, ScanQuery } from "../../../lib/store/query";

export type ThreadQuestion =
  | { aggregate: AggregateQuery<Dimension, Measure> }
  | { histogram: [EventFilter, Measure] }
  | { scanRows: ScanQuery }
  | { encodeScan: [ScanQuery, ExportFormat] };

/** What is known of an answer while the thread is still at work on it. */
export type ThreadNotice = { notice: unknown };

export type ThreadAnswer = { result: unknown } | { failure: string };
