import { HOUR_MS } from "../../lib/time/periods";
import type { Connection } from "./connection";
import { type Column, EVENT_DAY, RESOURCE } from "./event-rows";
import { groupBy } from "./sql";
import { FROM_RUNS } from "./tables";
import type { Total } from "./vocabulary";

const DERIVED: Partial<Record<Column, string>> = {
  day: `${EVENT_DAY} AS day`,
  resource: `${RESOURCE} AS resource`,
  hour: `toInt32(intDiv(time_ms, ${HOUR_MS})) AS hour`,
};

/** Some events: what follows FROM to read each exactly once, and a cheaper condition that holds for at least their rows. */
export interface EventSelection {
  exactly: string;
  roughly: string;
}

/** What follows FROM to see events as a rollup with these keys would have them. */
export function rolledUp(
  connection: Connection,
  events: EventSelection,
  keys: readonly Column[],
  totals: readonly Total[],
): string {
  const isFromRuns = (key: Column) => FROM_RUNS.includes(key);
  const needsRuns = keys.some(isFromRuns);
  const own = [...new Set<Column>([...keys.filter((key) => !isFromRuns(key)), ...(needsRuns ? (["run"] as const) : [])])];
  const columns = [...own.map((key) => DERIVED[key] ?? key), ...totals.map(({ ofEvents, column }) => `${ofEvents} AS ${column}`)];
  const grouped = `(SELECT ${columns.join(", ")} FROM ${events.exactly} ${groupBy(own)})`;
  if (!needsRuns) return grouped;
  const runs = `SELECT run, ${FROM_RUNS.join(", ")} FROM ${connection.table("runs")} FINAL
    WHERE run GLOBAL IN (SELECT DISTINCT run FROM ${connection.table("events")} WHERE ${events.roughly})`;
  return `(SELECT ${[...own, ...FROM_RUNS, ...totals.map(({ column }) => column)].join(", ")} FROM ${grouped} AS grouped ANY LEFT JOIN (${runs}) AS named USING run)`;
}
