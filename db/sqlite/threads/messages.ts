import type { EventFilter } from "../../../lib/filter/filter";
import type { AggregateQuery, Dimension, Measure, ScanQuery } from "../../../lib/store/query";

export type ThreadQuestion =
  { aggregate: AggregateQuery<Dimension, Measure> } | { histogram: [EventFilter, Measure] } | { scan: ScanQuery };

export type ThreadAnswer = { rows: unknown[] } | { failure: string };
