import type { Period } from "../../lib/time/periods";

export type Value = string | number | readonly Value[];

/** Old servers take long to parse a long tuple, and no time to parse an array. */
const LONGEST_TUPLE = 200;

/**
 * The one way by which a value gets into a statement, since old servers have no query parameters.
 * Text keeps its letters, digits and harmless punctuation. Every other byte is written in hexadecimal.
 */
export function literal(value: Value): string {
  if (typeof value === "string") {
    const escaped = value.replace(/[^\w .,:/=&%@+-]+/g, (text) => Buffer.from(text).toString("hex").replace(/../g, "\\x$&"));
    return `'${escaped}'`;
  }
  if (typeof value !== "number") return `[${value.map(literal).join(",")}]`;
  if (!Number.isFinite(value)) throw new RangeError(`${value} has no place in a statement`);
  return String(value);
}

/** An empty list matches nothing. For a long list of numbers, the expression must be an Int64. */
export function isIn(expression: string, values: readonly (string | number)[]): string {
  if (values.length === 0) return "0";
  if (values.length <= LONGEST_TUPLE) return `${expression} IN (${values.map(literal).join(",")})`;
  const each = `arrayJoin(${literal(values)})`;
  return `${expression} IN (SELECT ${typeof values[0] === "number" ? `toInt64(${each})` : each})`;
}

export function allOf(conditions: readonly (string | false | undefined)[]): string {
  const given = conditions.filter(Boolean);
  return given.length === 0 ? "1" : given.map((condition) => `(${condition})`).join(" AND ");
}

export function anyOf(conditions: readonly string[]): string {
  return conditions.map((condition) => `(${condition})`).join(" OR ") || "0";
}

export function groupBy(keys: readonly string[]): string {
  return keys.length === 0 ? "" : `GROUP BY ${keys.join(", ")}`;
}

/** Each row that is read is compared with every period. */
const MOST_PERIODS = 24;

/** Events in any of these periods, which must be in order. Of many, the narrowest gaps are bridged. */
export function duringAny(periods: readonly Period[]): string {
  const gaps = periods.slice(1).map(({ fromMs }, index) => ({ index, widthMs: fromMs - (periods[index] as Period).toMs }));
  const widest = gaps.filter(({ widthMs }) => widthMs > 0).sort((a, b) => b.widthMs - a.widthMs);
  const breaks = new Set(widest.slice(0, MOST_PERIODS - 1).map(({ index }) => index));
  const terms: string[] = [];
  let startMs: number | null = null;
  for (const [index, { fromMs, toMs }] of periods.entries()) {
    startMs ??= fromMs;
    if (!breaks.has(index) && index < periods.length - 1) continue;
    terms.push(`(time_ms >= ${literal(startMs)} AND time_ms < ${literal(toMs)})`);
    startMs = null;
  }
  return terms.join(" OR ") || "time_ms < 0";
}

/**
 * Reads the latest row of each key. FINAL is slow, so rows that fail `matching` are weeded out before it, except those that replace
 * another: without them the replaced row would show. `byKey` may use only the sorting key.
 */
export function latestRows(
  table: string,
  { byKey, matching, late }: { byKey?: string; matching: string[]; late: string },
): string {
  const early = allOf([byKey, matching.length > 0 && `(${allOf(matching)}) OR version > 0`]);
  // Old servers lose a column that only PREWHERE names before FINAL can use it.
  return `${table} FINAL PREWHERE ${early} WHERE ${allOf([...matching, late, "version >= 0"])}`;
}
