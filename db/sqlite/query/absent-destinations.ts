import type { Connection } from "../connection";
import { allOf, Bindings } from "../statement";

/** The day or the week that some rows of `destination_totals` cover. */
export type Span = [day: number, length: number];

/** A look for one destination in one span takes about as long as reading this many rows in order. */
const ROWS_PER_LOOK = 3;
const SAMPLE_SIZE = 64;

/**
 * The destinations that have no totals `t` with a condition in any of some spans, or undefined where listing those that have is quicker.
 * Where most destinations return week after week, the first look at each finds it, whereas the list would read each once for every week.
 */
export function destinationsWithout(
  connection: Connection,
  spans: Span[],
  condition: string,
  bind: Bindings,
): string | undefined {
  if (spans.length <= ROWS_PER_LOOK) return undefined;
  const sql = "SELECT count(*) FROM destination_totals WHERE day = ? AND length = ?";
  const rowsPerSpan = connection.value<number>(sql, spans[spans.length >> 1]) ?? 0;
  if (ROWS_PER_LOOK * expectedLooks(connection, spans, condition) > rowsPerSpan * spans.length) return undefined;
  return `(SELECT id FROM domains WHERE ${hasNoTotals("domains.id", spans, condition, bind)})`;
}

/** Looks for a destination's totals `t` span by span, and stops at the first. `destinationId` must not be a column of a table named `t`. */
export function hasNoTotals(destinationId: string, spans: Span[], condition: string, bind: Bindings): string {
  const isAbsentFrom = (length: number) => {
    const days = spans.flatMap((span) => (span[1] === length ? [span[0]] : []));
    return `NOT EXISTS (SELECT 1 FROM destination_totals t
      WHERE t.length = ${length} AND t.day IN ${bind.list(days)} AND t.destination_id = ${destinationId} AND ${condition})`;
  };
  return allOf([7, 1].map(isAbsentFrom));
}

/** Estimates from a sample. A destination that is in k of n spans is found after (n + 1) / (k + 1) looks on average. */
function expectedLooks(connection: Connection, spans: Span[], condition: string): number {
  const destinations = connection.value<number | null>("SELECT max(id) FROM domains") ?? 0;
  const sample = Array.from({ length: SAMPLE_SIZE }, (_, index) => Math.ceil(((index + 0.5) * destinations) / SAMPLE_SIZE));
  const bind = new Bindings();
  const spansWithDestination = `SELECT count(*) FROM ${bind.pairs(spans, "span")} WHERE EXISTS (SELECT 1 FROM destination_totals t
    WHERE t.day = span.value ->> 0 AND t.length = span.value ->> 1 AND t.destination_id = sampled.value AND ${condition})`;
  const sql = `SELECT avg(1.0 / (1 + (${spansWithDestination}))) FROM ${bind.list(sample)} sampled`;
  return destinations * (spans.length + 1) * (connection.value<number>(sql, bind.values) ?? 1);
}
