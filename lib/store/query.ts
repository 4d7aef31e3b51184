import type { Access, BlindSpot, Decision, EventKey, Layer, RunEvidence } from "../event/event";
import type { EventFilter } from "../filter/filter";

/** What events can be grouped by. */
export interface Dimensions {
  /** The start of the UTC hour. */
  hourMs: number;
  /** The start of the UTC day. */
  dayMs: number;
  destination: string;
  /** The network hop. Only daily traffic has it, so it is slower than `destination` over long periods. */
  domain: string;
  host: string;
  /** The run, or the client where no run is known. Group by `run` too, to tell which. */
  actor: string | null;
  run: string | null;
  task: string | null;
  eval: string | null;
  client: string | null;
  source: string;
  layer: Layer;
  method: string | null;
  access: Access;
  decision: Decision;
  blindSpot: BlindSpot | null;
  runEvidence: RunEvidence | null;
  internal: boolean;
  seenByProxy: boolean;
  resource: string | null;
  destIp: string | null;
  port: number | null;
}

/** Denied events count only in `events`, `denied`, `deniedWrites`, the times and the distinct counts. */
export interface Measures {
  events: number;
  /** Allowed and failed events. */
  requests: number;
  denied: number;
  reads: number;
  /** `write` and `likely_write` together. */
  writes: number;
  likelyWrites: number;
  opaque: number;
  lookups: number;
  deniedWrites: number;
  /** Writes by POST. */
  posts: number;
  /** Writes by PUT or PATCH. */
  puts: number;
  deletes: number;
  /** Requests whose upload size is not logged. */
  sentUnknown: number;
  bytesSent: number | null;
  bytesReceived: number | null;
  /** Null only in the one row that an empty selection gives when nothing is grouped. */
  firstMs: number | null;
  lastMs: number | null;
  /** Distinct runs. */
  runs: number;
  /** Distinct runs, plus the distinct clients of events without one. */
  actors: number;
  /** Distinct tasks of distinct evals, where an actor without a task counts as one. Fast only within single days. */
  tasks: number;
  destinations: number;
}

export type Dimension = keyof Dimensions;
export type Measure = keyof Measures;
export type Row<D extends Dimension, M extends Measure> = Pick<Dimensions, D> & Pick<Measures, M>;

export interface AggregateQuery<D extends Dimension, M extends Measure> {
  filter: EventFilter;
  by: readonly D[];
  measures: readonly M[];
  /** Keeps the groups whose measure is at least `min` and below `below`. */
  having?: Partial<Record<NoInfer<M>, { min?: number; below?: number }>>;
  /** Nulls come last, and ties follow the dimensions. Without it, the order is unspecified. */
  orderBy?: { key: NoInfer<D | M>; descending?: boolean };
  limit?: number;
  offset?: number;
}

/** Destinations whose measure is at least `min` and below twice that. Zero has a bucket of its own, and so has unknown. */
export interface VolumeBucket {
  min: number | null;
  /** Their number. Signed-off reviews store it under this name. */
  domains: number;
}

export interface ScanQuery {
  filter: EventFilter;
  limit: number;
  newestFirst?: boolean;
  /** Continues behind this event, in the scan's direction. */
  after?: EventKey;
}
