import { type ColumnPart, eventColumns, type FieldColumn } from "../../../lib/event/columns";
import type { StoredEvent } from "../../../lib/event/event";
import { resourceFrom } from "../../../lib/event/resource";
import type { Connection, Value } from "../connection";
import { plainColumns, sqlOf } from "../layout";

// Turns rows of `event_rows` into events, in two steps. `withEntries` reads each dictionary entry that a page names once, which costs
// far less than joining its text to every row. `decodeEvents` needs no database, and so can run on the thread that asked.

const PLAIN = plainColumns("event");

export type EventRow = [
  endpointId: number,
  senderId: number,
  variantId: number,
  path: string | null,
  resource: string | null,
  ...plain: Value[],
];

const OWN_COLUMNS = ["endpoint_id", "sender_id", "variant_id", "path", "resource"];
export const EVENT_ROW_COLUMNS = [...OWN_COLUMNS, ...PLAIN.map(({ name }) => name)].join(", ");

function entryOf(from: string, parts: ColumnPart[], more: string[] = []) {
  const columns = eventColumns(...parts);
  const named = ({ field }: FieldColumn) =>
    field === "domain" || field === "destination" ? `(SELECT name FROM domains WHERE id = ${sqlOf(field)})` : sqlOf(field);
  return { columns, sql: ["ids.value", ...columns.map(named), ...more].join(", "), from: `json_each(?) ids CROSS JOIN ${from}` };
}

/** In the order of their ids in a row. */
const ENTRIES = [
  entryOf("endpoints p ON p.id = ids.value", ["endpoint"], ["p.origin"]),
  entryOf("senders s ON s.id = ids.value CROSS JOIN actors a ON a.id = s.actor_id", ["sender", "run"]),
  entryOf("variants v ON v.id = ids.value CROSS JOIN kinds k ON k.id = v.kind_id", ["variant", "kind"]),
] as const;

/** Rows with the cells of the entries that they name. They cost a fraction of their events to copy to another thread. */
export interface EventRows {
  rows: EventRow[];
  entries: Map<Value, Value[]>[];
}

export function withEntries(connection: Connection, rows: EventRow[]): EventRows {
  const entries = ENTRIES.map(({ sql, from }, position) => {
    const found = new Map<Value, Value[]>();
    const ids = JSON.stringify([...new Set(rows.map((row) => row[position]))]);
    connection.each<[Value, ...Value[]]>(sql, from, [ids], (id, ...cells) => found.set(id, cells));
    return found;
  });
  return { rows, entries };
}

type Fields = Record<string, unknown>;

function assign(event: Fields, columns: readonly FieldColumn[], cells: readonly Value[], start = 0): Fields {
  for (let at = 0; at < columns.length; at++) {
    const { field, type } = columns[at] as FieldColumn;
    const cell = cells[start + at] as Value;
    event[field] = cell === null ? null : type === "flag" ? cell === 1 : type === "json" ? JSON.parse(cell as string) : cell;
  }
  return event;
}

/** Copying an object that has every field is quicker than adding them one by one. */
const BLANK_EVENT = Object.fromEntries(eventColumns().map(({ field }) => [field, null]));

export function decodeEvents({ rows, entries: [endpoints, senders, variants] }: EventRows): StoredEvent[] {
  const [ofEndpoint, ofSender, ofVariant] = ENTRIES;
  const templates = new Map(
    [...(variants ?? [])].map(([id, cells]) => [id, assign({ ...BLANK_EVENT }, ofVariant.columns, cells)]),
  );
  return rows.map((row) => {
    const [endpointId, senderId, variantId, path, resource] = row;
    const [endpoint, sender, template] = [endpoints?.get(endpointId), senders?.get(senderId), templates.get(variantId)];
    if (!endpoint || !sender || !template) throw new Error("The database is damaged: an event refers to a missing entry.");
    const event = { ...template };
    assign(event, ofEndpoint.columns, endpoint);
    assign(event, ofSender.columns, sender);
    assign(event, PLAIN, row, OWN_COLUMNS.length);
    event.url = path === null ? null : `${endpoint.at(-1)}${path}`;
    event.resource = resourceFrom(resource, event.host as string, path);
    return event as unknown as StoredEvent;
  });
}
