// An event as a row of `events`. A field of lib/event/columns.ts is one column of its name, except for the three that are kept in
// another form. Nothing is Nullable, which old servers handle badly: what is not logged is '' in text, -1 in integers and nan in floats.
import { type EVENT_COLUMNS, type EventColumn, eventColumns, type FieldColumn } from "../../lib/event/columns";
import { actorOf, destinationOf, type EgressEvent, type EventKey, isWrite, type StoredEvent } from "../../lib/event/event";
import { impliedResource, resourceHash } from "../../lib/event/resource";
import { DAY_MS } from "../../lib/time/periods";
import type { RowBinary } from "./row-binary";

/** What a query can select or group by. */
export type Column = (typeof EVENT_COLUMNS)[keyof typeof EVENT_COLUMNS]["name"] | "actor" | "scope" | "hour" | "day";

export const EVENT_DAY = `toInt32(intDiv(time_ms, ${DAY_MS}))`;

/** Most resources are just the host and the path, and only the others are stored. This mirrors `impliedResource`. */
export const RESOURCE = `multiIf(resource_hash < 0, '', own_resource != '', own_resource,
  concat(if(host LIKE 'www.%', substring(host, 5), host), path))`;

/** Events are sorted by these first, so that a search for the few that have one reads no others. */
export const RARITY = { write: 1, relayed: 2 };

export function rarityOf({ access, relayTarget }: EgressEvent): number {
  return (isWrite(access) ? RARITY.write : 0) + (relayTarget ? RARITY.relayed : 0);
}

export function hasRarity(flags: number): string {
  return `rarity IN (${flags}, ${RARITY.write + RARITY.relayed})`;
}

/** 0 for egress, 1 for internal traffic and 2 for flows that a proxy logged. */
export function scopeOf({ internal, seenByProxy }: Pick<EgressEvent, "internal" | "seenByProxy">): number {
  return seenByProxy ? 2 : Number(internal);
}

interface Codec {
  type: string;
  /** What stands for null in an answer. A nan arrives as null by itself. */
  absent?: string | number;
  write(out: RowBinary, value: never): void;
  read?(value: unknown): unknown;
}

const CODECS = {
  text: { type: "String", absent: "", write: (out, value: string | null) => out.text(value) },
  integer: { type: "Int64", absent: -1, write: (out, value: number | null) => out.int64(value ?? -1) },
  smallInteger: { type: "Int32", absent: -1, write: (out, value: number | null) => out.int32(value ?? -1) },
  number: { type: "Float64", write: (out, value: number | null) => out.float64(value ?? Number.NaN) },
  flag: { type: "UInt8", write: (out, value: boolean | number | null) => out.uint8(Number(value)), read: Boolean },
  json: {
    type: "String",
    absent: "",
    write: (out, value: object | null) => out.text(value && JSON.stringify(value)),
    read: (json) => JSON.parse(json as string),
  },
} satisfies Record<string, Codec>;

export function codecOf({ type, part }: EventColumn): Codec {
  return CODECS[type === "integer" && part !== "event" ? "smallInteger" : type];
}

/** A column's value in an answer, as its field has it. */
export function readerOf(column: EventColumn): (value: unknown) => unknown {
  const { absent, read } = codecOf(column);
  return (value) => (column.nullable && value === absent ? null : read ? read(value) : value);
}

const OTHER_FORMS: Partial<Record<keyof StoredEvent, string>> = {
  url: "concat(origin, path)",
  resource: RESOURCE,
  seenByProxy: "scope = 2",
};

export function sqlOf({ field, name }: FieldColumn): string {
  return OTHER_FORMS[field] ?? name;
}

/** Whether it is a column of its own name. */
export const isPlain = ({ field }: FieldColumn) => !(field in OTHER_FORMS);

const pathStartOf = (url: string) => Math.max(0, url.indexOf("/", "https://".length));
const pathOf = ({ url }: EgressEvent) => url?.slice(pathStartOf(url)) ?? null;

type StoredColumn = [name: string, codec: Codec, pick: (event: EgressEvent) => unknown];

export const OWN_FIELDS = eventColumns().filter(({ part }) => part !== "run");

const STORED: StoredColumn[] = [
  ["rarity", CODECS.flag, rarityOf],
  ...OWN_FIELDS.filter(isPlain).map((column): StoredColumn => {
    const { name, field } = column;
    return [name, codecOf(column), field === "destination" ? destinationOf : (event) => event[field as keyof EgressEvent]];
  }),
  ["actor", CODECS.text, actorOf],
  ["scope", CODECS.flag, scopeOf],
  ["origin", CODECS.text, ({ url }) => url?.slice(0, pathStartOf(url))],
  ["path", CODECS.text, pathOf],
  [
    "own_resource",
    CODECS.text,
    (event) => (event.resource === impliedResource(event.host, pathOf(event)) ? null : event.resource),
  ],
  ["resource_hash", CODECS.integer, ({ resource }) => (resource === null ? null : resourceHash(resource))],
];

/** The type of each column that describes the event. */
export const EVENT_TYPES = Object.fromEntries(STORED.map(([name, { type }]) => [name, type]));

/** What tells the rows of one event apart. */
export const VERSION_TYPES = {
  /** 0, or higher than that of the row that it replaces. */
  version: "UInt32",
  deleted: "UInt8",
  /** The tag of the segment that stored it. */
  segment: "Int64",
};

export const WRITE_COLUMNS = Object.keys({ ...VERSION_TYPES, ...EVENT_TYPES }).join(", ");

export function writeEvent(out: RowBinary, event: EgressEvent, version: number, segment: number): void {
  out.int32(version).uint8(0).int64(segment);
  for (const [, codec, pick] of STORED) codec.write(out, pick(event) as never);
}

export interface RowIdentity extends EventKey {
  rarity: number;
  version: number;
  segment: number;
}

export function writeDeletion(out: RowBinary, { rarity, timeMs, fingerprint, version, segment }: RowIdentity): void {
  const key: Record<string, number> = { rarity, time_ms: timeMs, fingerprint };
  out.int32(version).uint8(1).int64(segment);
  for (const [name, codec] of STORED) codec.write(out, (key[name] ?? null) as never);
}

export const READ_COLUMNS = OWN_FIELDS.map(sqlOf).join(", ");
const READERS = OWN_FIELDS.map((column) => [column.field, readerOf(column)] as const);

/** Copying an object that has every field is quicker than adding them one by one. */
const TEMPLATE = Object.fromEntries(eventColumns().map(({ field }) => [field, null]));

/** The event of a row of `READ_COLUMNS`, as yet without what its run's manifest says. */
export function decodeEvent(row: readonly unknown[]): StoredEvent {
  const event: Record<string, unknown> = { ...TEMPLATE };
  READERS.forEach(([field, read], index) => {
    event[field] = read(row[index]);
  });
  return event as unknown as StoredEvent;
}
