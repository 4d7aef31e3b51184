import { groupBy } from "../../lib/collections";
import type { Measure } from "../../lib/store/query";
import type { Connection } from "./connection";

export type SummedMeasure = Exclude<Measure, "runs" | "actors" | "tasks" | "destinations">;

const PASSED = "k.decision != 'denied'";
const WRITE = "k.access IN ('write', 'likely_write')";

/** The kinds `k` whose events each of these measures counts. */
export const KINDS_COUNTED = {
  events: "1",
  requests: PASSED,
  denied: "k.decision = 'denied'",
  reads: `k.access = 'read' AND ${PASSED}`,
  writes: `${WRITE} AND ${PASSED}`,
  likelyWrites: `k.access = 'likely_write' AND ${PASSED}`,
  opaque: `k.access = 'opaque' AND ${PASSED}`,
  lookups: `k.access = 'lookup' AND ${PASSED}`,
  deniedWrites: `k.decision = 'denied' AND ${WRITE}`,
};

/** A measure that counts all events of some kinds. */
export type KindCount = keyof typeof KINDS_COUNTED;

export const KIND_COUNTS = Object.keys(KINDS_COUNTED) as KindCount[];

const PASSED_COUNTS = ["reads", "writes", "likelyWrites", "opaque", "lookups"] as const;
const PARTS: Partial<Record<KindCount, readonly Measure[]>> = {
  events: KIND_COUNTS,
  requests: PASSED_COUNTS,
  writes: ["likelyWrites"],
  denied: ["deniedWrites"],
};

/** Whether a measure counts no event that `whole` does not count too. */
export function isPartOf(measure: Measure, whole: KindCount): boolean {
  return measure === whole || (PARTS[whole]?.includes(measure) ?? false);
}

/** The measures of a table `t` whose rows have a kind `k`, given how many events a row stands for. */
export function measuresByKind(row: { events: string; sentUnknown: string; firstMs: string; lastMs: string }) {
  const count = (condition: string, events = row.events) => `coalesce(sum(${events}) FILTER (WHERE ${condition}), 0)`;
  return {
    events: `coalesce(sum(${row.events}), 0)`,
    sentUnknown: count(PASSED, row.sentUnknown),
    // A sum of integers fails where it overflows, and a hostile log could see to that.
    bytesSent: `sum(t.bytes_sent + 0.0) FILTER (WHERE ${PASSED})`,
    bytesReceived: `sum(t.bytes_received + 0.0) FILTER (WHERE ${PASSED})`,
    firstMs: `min(${row.firstMs})`,
    lastMs: `max(${row.lastMs})`,
    requests: count(KINDS_COUNTED.requests),
    denied: count(KINDS_COUNTED.denied),
    reads: count(KINDS_COUNTED.reads),
    writes: count(KINDS_COUNTED.writes),
    likelyWrites: count(KINDS_COUNTED.likelyWrites),
    opaque: count(KINDS_COUNTED.opaque),
    lookups: count(KINDS_COUNTED.lookups),
    deniedWrites: count(KINDS_COUNTED.deniedWrites),
    posts: count(`k.method = 'POST' AND ${WRITE} AND ${PASSED}`),
    puts: count(`k.method IN ('PUT', 'PATCH') AND ${WRITE} AND ${PASSED}`),
    deletes: count(`k.method = 'DELETE' AND ${WRITE} AND ${PASSED}`),
  } satisfies Record<SummedMeasure, string>;
}

export const ROLLUP_MEASURES = measuresByKind({
  events: "t.events",
  sentUnknown: "t.sent_unknown",
  firstMs: "t.first_ms",
  lastMs: "t.last_ms",
});

const OF_ONE_EVENT = measuresByKind({ events: "1", sentUnknown: "0", firstMs: "0", lastMs: "0" });
const EVENT_COUNTS = [...KIND_COUNTS, "posts", "puts", "deletes"] as const;
const COUNTS_OF_KINDS = `SELECT k.id, ${EVENT_COUNTS.map((name) => OF_ONE_EVENT[name]).join(", ")} FROM kinds k GROUP BY k.id`;

/** By kind, the measures that one of its events adds to, as their own definitions say. Kinds that agree share one set. */
export function measuresCounting(connection: Connection): Map<number, ReadonlySet<Measure>> {
  const kinds = connection.tuples<[number, ...number[]]>(COUNTS_OF_KINDS);
  return new Map(
    [...groupBy(kinds, ([, ...counts]) => counts.join("")).entries()].flatMap(([counts, alike]) => {
      const measures = new Set(EVENT_COUNTS.filter((_, index) => counts[index] === "1"));
      return alike.map(([id]) => [id, measures]);
    }),
  );
}

const sum = (column: string) => `coalesce(sum(t.${column}), 0)`;

/** The measures of a table of totals `t`, in the order of its columns. */
export const STORED_TOTALS = {
  events: sum("events"),
  sentUnknown: sum("sent_unknown"),
  bytesSent: "sum(t.bytes_sent + 0.0)",
  bytesReceived: "sum(t.bytes_received + 0.0)",
  firstMs: "min(t.first_ms)",
  lastMs: "max(t.last_ms)",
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
};

export const TOTALS_MEASURES: Record<SummedMeasure, string> = { ...STORED_TOTALS, requests: sum("events - t.denied") };

/** Distinct counts over the actors `a`. A task's name is unique only within its eval. */
export const ACTOR_COUNTS = {
  runs: "count(DISTINCT iif(a.run IS NULL, NULL, a.id))",
  actors: "count(DISTINCT iif(a.name IS NULL, NULL, a.id))",
  tasks: "count(DISTINCT iif(a.name IS NULL, NULL, coalesce(coalesce(a.eval, '') || char(31) || a.task, a.id)))",
};
