import type { Dimension, Measure } from "../../lib/store/query";
import { DAY_MS, HOUR_MS } from "../../lib/time/periods";
import type { Column, Total } from "./tables";

// The dimensions and measures of a question, in terms of a rollup's columns.

export interface DimensionTerm {
  column: Column;
  /** The column itself, unless given. */
  sql?: string;
  /** What stands for null. */
  absent?: string | number;
  isFlag?: true;
}

const text = (column: Column): DimensionTerm => ({ column, absent: "" });

export const DIMENSIONS: Record<Dimension, DimensionTerm> = {
  hourMs: { column: "hour", sql: `toInt64(hour) * ${HOUR_MS}` },
  dayMs: { column: "day", sql: `toInt64(day) * ${DAY_MS}` },
  destination: { column: "domain" },
  domain: { column: "domain" },
  host: { column: "host" },
  actor: text("actor"),
  run: text("run"),
  task: text("task"),
  eval: text("eval"),
  client: text("client"),
  source: { column: "source" },
  layer: { column: "layer" },
  method: text("method"),
  access: { column: "access" },
  decision: { column: "decision" },
  blindSpot: text("blind_spot"),
  runEvidence: text("run_evidence"),
  internal: { column: "internal", isFlag: true },
  seenByProxy: { column: "scope", sql: "scope = 2", isFlag: true },
  resource: text("resource"),
  destIp: text("dest_ip"),
  port: { column: "port", absent: -1 },
};

export interface MeasureTerm {
  /** Gives nan for unknown, which JSON turns into null. */
  sql: string;
  totals?: Total[];
  keys?: Column[];
}

const sum = (total: Total): MeasureTerm => ({ sql: `sum(${total})`, totals: [total] });
const ifAny = (count: Total, combine: string, total: Total): MeasureTerm => ({
  sql: `if(sum(${count}) > 0, toFloat64(${combine}(${total})), nan)`,
  totals: [count, total],
});

export const MEASURES: Record<Measure, MeasureTerm> = {
  events: sum("events"),
  requests: { sql: "sum(events) - sum(denied)", totals: ["events", "denied"] },
  denied: sum("denied"),
  reads: sum("reads"),
  writes: sum("writes"),
  likelyWrites: sum("likely_writes"),
  opaque: sum("opaque"),
  lookups: sum("lookups"),
  deniedWrites: sum("denied_writes"),
  posts: sum("posts"),
  puts: sum("puts"),
  deletes: sum("deletes"),
  sentUnknown: { sql: "sum(events) - sum(denied) - sum(sent_known)", totals: ["events", "denied", "sent_known"] },
  bytesSent: ifAny("sent_known", "sum", "sent"),
  bytesReceived: ifAny("received_known", "sum", "received"),
  firstMs: ifAny("events", "min", "first_ms"),
  lastMs: ifAny("events", "max", "last_ms"),
  runs: { sql: "uniqExactIf(cityHash64(run), run != '')", keys: ["run"] },
  actors: { sql: "uniqExactIf(cityHash64(actor), actor != '')", keys: ["actor"] },
  tasks: {
    sql: "uniqExactIf(if(task = '', cityHash64(actor), cityHash64(eval, task)), actor != '')",
    keys: ["actor", "eval", "task"],
  },
  destinations: { sql: "uniqExact(cityHash64(domain))", keys: ["domain"] },
};
