import type { EventFilter } from "../../lib/filter/filter";
import type { Period } from "../../lib/time/periods";
import type { Connection } from "./connection";
import { type Day, daysIn, inBuilds } from "./days";
import { allOf, isIn } from "./sql";
import type { Column } from "./tables";

/** What a question is answered from. */
export interface Snapshot {
  connection: Connection;
  days: readonly Day[];
}

export interface Condition {
  column: Column;
  sql: string;
}

const MAX_SCOPE = { egress: 0, with_internal: 1, all: 2 } as const;

const LISTS = {
  destinations: "domain",
  domains: "domain",
  hosts: "host",
  actors: "actor",
  clients: "client",
  evals: "eval",
  sources: "source",
  layers: "layer",
  access: "access",
  decisions: "decision",
  methods: "method",
  resources: "resource",
  connections: "connection",
} as const satisfies Partial<Record<keyof EventFilter, Column>>;

/** An empty text stands for "not logged", which no list matches. */
export function isListed(column: Column, values: readonly (string | number)[]): string {
  return isIn(
    column,
    values.filter((value) => value !== ""),
  );
}

export function inScope({ scope = "egress" }: EventFilter): string {
  return `scope <= ${MAX_SCOPE[scope]}`;
}

/** The conditions that a row meets or fails by itself. */
export function rowConditions(filter: EventFilter): Condition[] {
  const conditions: Condition[] = [];
  for (const [name, column] of Object.entries(LISTS)) {
    const values = filter[name as keyof typeof LISTS];
    if (values) conditions.push({ column, sql: isListed(column, values) });
  }
  if (filter.excludeDestinations?.length)
    conditions.push({ column: "domain", sql: `NOT (${isIn("domain", filter.excludeDestinations)})` });
  if (filter.unattributed) conditions.push({ column: "run", sql: "run = ''" });
  if (filter.relayed) conditions.push({ column: "relay_target", sql: "relay_target != ''" });
  return conditions;
}

/** The conditions on what a row's domain did on other days. */
export function historyConditions({ connection, days }: Snapshot, filter: EventFilter): Condition[] {
  const seenIn = (period: Period, condition?: string) =>
    `(SELECT DISTINCT domain FROM ${connection.table("domain_days")}
      WHERE ${allOf([inBuilds(daysIn(days, period)), "scope < 2", condition, filter.domains && isIn("domain", filter.domains)])})`;
  return [
    filter.destinationsAbsent && `domain GLOBAL NOT IN ${seenIn(filter.destinationsAbsent)}`,
    filter.destinationsPresent && `domain GLOBAL IN ${seenIn(filter.destinationsPresent)}`,
    filter.destinationsUnwritten && `domain GLOBAL NOT IN ${seenIn(filter.destinationsUnwritten, "writes > 0")}`,
  ].flatMap((sql) => (sql ? [{ column: "domain", sql }] : []));
}
