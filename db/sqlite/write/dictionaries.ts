import { type ColumnPart, eventColumns, type FieldColumn } from "../../../lib/event/columns";
import { actorOf, destinationOf, type EgressEvent, type StoredEvent } from "../../../lib/event/event";
import { pathStartOf } from "../../../lib/event/resource";
import { TupleMap } from "../../../lib/tuple-map";
import type { Connection, Value } from "../connection";
import { plainColumns } from "../layout";

/** An event with its entries in the dictionaries. */
export interface EncodedEvent {
  event: EgressEvent;
  sender: { id: number; actorId: number; eval: string };
  endpoint: { id: number; destinationId: number };
  variant: { id: number; kindId: number };
  /** The URL without its endpoint's origin. */
  path: string | null;
}

/** What a column stores for an event. */
export function cellOf(event: EgressEvent, { field, type }: FieldColumn): Value {
  const value = (event as StoredEvent)[field];
  if (value === null) return null;
  return type === "json" ? JSON.stringify(value) : type === "flag" ? Number(value) : (value as Value);
}

/** Gives the id of a table's row with some values and an event's plain columns of a part. It adds the row where there is none. */
function dictionary(table: string, ownColumns: readonly string[], part?: ColumnPart) {
  const plain = part ? plainColumns(part) : [];
  const columns = [...ownColumns, ...plain.map(({ name }) => name)];
  const select = `SELECT id FROM ${table} WHERE ${columns.map((column) => `${column} IS ?`).join(" AND ")}`;
  const insert = `INSERT OR FAIL INTO ${table} (${columns.join(", ")}) VALUES (${columns.map(() => "?").join(", ")})`;
  return (connection: Connection, event: EgressEvent, ...own: Value[]): number => {
    const values = [...own, ...plain.map((column) => cellOf(event, column))];
    return connection.value<number>(select, values) ?? Number(connection.run(insert, values).lastInsertRowid);
  };
}

const domainIdOf = dictionary("domains", ["name"]);
const endpointIdOf = dictionary("endpoints", ["domain_id", "destination_id", "origin"], "endpoint");
const actorIdOf = dictionary("actors", ["name", "run"]);
const senderIdOf = dictionary("senders", ["actor_id"], "sender");
const kindIdOf = dictionary("kinds", ["scope"], "kind");
const variantIdOf = dictionary("variants", ["kind_id"], "variant");

const fieldsOf = (...parts: ColumnPart[]) => eventColumns(...parts).map(({ field }) => field as keyof EgressEvent);
const SENDER_FIELDS = fieldsOf("sender");
const VARIANT_FIELDS = fieldsOf("variant", "kind");
// An event that was read back and changed may still carry its old destination.
const ENDPOINT_FIELDS = eventColumns("endpoint").map(
  ({ field }) => (field === "destination" ? "relayTarget" : field) as keyof EgressEvent,
);

/** Looks once for all events that agree in some fields and in a further value. */
function remembering<Entry>(fields: readonly (keyof EgressEvent)[], look: (event: EgressEvent, further: Value) => Entry) {
  const known = new TupleMap<unknown[], Entry>();
  const key: unknown[] = [];
  return (event: EgressEvent, further: Value = null): Entry => {
    for (let at = 0; at < fields.length; at++) key[at] = event[fields[at] as keyof EgressEvent];
    key[fields.length] = further;
    return known.getOrAdd(key, () => look(event, further));
  };
}

/** Finds or adds the entries of some events. Call it in a transaction. */
export function encodeEvents(connection: Connection, events: readonly EgressEvent[]): EncodedEvent[] {
  const senderOf = remembering(SENDER_FIELDS, (event) => {
    const actorId = actorIdOf(connection, event, actorOf(event), event.run);
    const evalName = connection.value<string | null>("SELECT eval FROM actors WHERE id = ?", [actorId]);
    return { id: senderIdOf(connection, event, actorId), actorId, eval: evalName ?? "" };
  });
  const endpointOf = remembering(ENDPOINT_FIELDS, (event, origin) => {
    const domainId = domainIdOf(connection, event, event.domain);
    const destinationId = event.relayTarget === null ? domainId : domainIdOf(connection, event, destinationOf(event));
    return { id: endpointIdOf(connection, event, domainId, destinationId, origin), destinationId };
  });
  const variantOf = remembering(VARIANT_FIELDS, (event) => {
    const kindId = kindIdOf(connection, event, event.seenByProxy ? 2 : Number(event.internal));
    return { id: variantIdOf(connection, event, kindId), kindId };
  });
  return events.map((event) => {
    const origin = event.url?.slice(0, pathStartOf(event.url)) ?? null;
    const path = event.url?.slice(origin?.length) ?? null;
    return { event, sender: senderOf(event), endpoint: endpointOf(event, origin), variant: variantOf(event), path };
  });
}
