import { type ColumnPart, EVENT_COLUMNS, eventColumns, type FieldColumn } from "../../lib/event/columns";
import type { StoredEvent } from "../../lib/event/event";
import type { EventFilter } from "../../lib/filter/filter";
import type { Dimension } from "../../lib/store/query";
import type { Bindings } from "./statement";

// Where SQLite keeps each column of lib/event/columns.ts. An event's row has what is its own, and the ids of three entries in
// dictionaries for what it shares with others. Every statement calls the tables by the same aliases:
//
//   t event_rows ─┬─ p endpoints ── domains
//                 ├─ s senders ──── a actors (with the runs' manifests)
//                 └─ v variants ─── k kinds

const ALIASES: Record<ColumnPart, string> = { event: "t", endpoint: "p", sender: "s", run: "a", variant: "v", kind: "k" };

export const PARTY_JOINS = {
  p: "endpoints p ON p.id = t.endpoint_id",
  s: "senders s ON s.id = t.sender_id",
  a: "actors a ON a.id = s.actor_id",
};

export const EVENT_JOINS = { ...PARTY_JOINS, v: "variants v ON v.id = t.variant_id", k: "kinds k ON k.id = v.kind_id" };

/** `resourceFrom` in SQL, given the aliases of an event's row and of its endpoint. */
export function resourceOf(event: string, endpoint: string): string {
  const site = `iif(${endpoint}.host GLOB 'www.*', substr(${endpoint}.host, 5), ${endpoint}.host)`;
  return `nullif(coalesce(${event}.resource, ${site} || ${event}.path), '')`;
}

/** The fields that are not simply a column of their part's table. The two domains give ids. */
const ENCODED = {
  url: "p.origin || t.path",
  resource: resourceOf("t", "p"),
  domain: "p.domain_id",
  destination: "p.destination_id",
  run: "a.run",
  seenByProxy: "(k.scope = 2)",
};

export type PlainField = Exclude<keyof StoredEvent, keyof typeof ENCODED>;

/** The columns of a part that its table has under their own names. */
export function plainColumns(part: ColumnPart): FieldColumn[] {
  return eventColumns(part).filter(({ field }) => !(field in ENCODED));
}

export function sqlOf(field: keyof StoredEvent): string {
  const { part, name } = EVENT_COLUMNS[field];
  return ENCODED[field as keyof typeof ENCODED] ?? `${ALIASES[part]}.${name}`;
}

export function dimensionsOf(...parts: ColumnPart[]): Partial<Record<Dimension, string>> {
  return Object.fromEntries(eventColumns(...parts).flatMap(({ field, dimension }) => (dimension ? [[field, sqlOf(field)]] : [])));
}

const FILTERED = eventColumns().flatMap(({ field, part, filter }) => (filter ? { part, filter, sql: sqlOf(field) } : []));

export function filtersOf(...parts: ColumnPart[]): (keyof EventFilter)[] {
  return FILTERED.filter(({ part }) => parts.includes(part)).map(({ filter }) => filter);
}

/** A filter's lists for the columns of some parts. */
export function listConditions(lists: EventFilter, bind: Bindings, ...parts: ColumnPart[]): string[] {
  return FILTERED.flatMap(({ part, filter, sql }) => {
    const values = lists[filter];
    return values && parts.includes(part) ? `${sql} IN ${bind.list(values)}` : [];
  });
}
