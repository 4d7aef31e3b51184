import type Sqlite from "better-sqlite3";
import { isWrite } from "../../lib/event/event";
import type { Endpoint, Outcome, PackedEvents, Sender } from "../../lib/event/packed-events";
import type { Connection, Value } from "./connection";

export interface SenderIds {
  id: number;
  actorId: number;
  eval: string;
}
export interface EndpointIds {
  id: number;
  domainId: number;
}
export interface OutcomeIds {
  id: number;
  kindId: number;
  wrote: boolean;
}

/** Packed events with the ids of their senders, endpoints and outcomes, at the same positions. */
export interface EncodedEvents {
  packed: PackedEvents;
  senders: SenderIds[];
  endpoints: EndpointIds[];
  outcomes: OutcomeIds[];
}

/** Finds the row of a table that has some values, adding it if need be. */
class Dictionary {
  readonly #select: Sqlite.Statement<Value[], number>;
  readonly #insert: Sqlite.Statement<Value[]>;
  /** The row that the last call added, if it added one. No other row refers to it yet. */
  addedId = 0;

  constructor(sqlite: Sqlite.Database, table: string, columns: string[]) {
    const matches = columns.map((column) => `${column} IS ?`).join(" AND ");
    this.#select = sqlite.prepare<Value[], number>(`SELECT id FROM ${table} WHERE ${matches}`).pluck();
    this.#insert = sqlite.prepare(
      `INSERT OR FAIL INTO ${table} (${columns.join(", ")}) VALUES (${columns.map(() => "?").join(", ")})`,
    );
  }

  idOf(...values: Value[]): number {
    this.addedId = 0;
    return this.#select.get(...values) ?? this.add(...values);
  }

  add(...values: Value[]): number {
    this.addedId = Number(this.#insert.run(...values).lastInsertRowid);
    return this.addedId;
  }
}

function remembered<Entry extends object, Ids>(look: (entry: Entry) => Ids): (entry: Entry) => Ids {
  const known = new WeakMap<Entry, Ids>();
  return (entry) => {
    let ids = known.get(entry);
    if (ids === undefined) {
      ids = look(entry);
      known.set(entry, ids);
    }
    return ids;
  };
}

export type Encoder = (packed: PackedEvents) => EncodedEvents;

/** Rows are never changed or deleted, so an encoder remembers their ids, and must be dropped when a transaction that used it fails. */
export function createEncoder(connection: Connection): Encoder {
  const dictionary = (table: string, columns: string) => new Dictionary(connection.sqlite, table, columns.split(" "));
  const domains = dictionary("domains", "name");
  const endpoints = dictionary("endpoints", "domain_id host port dest_ip origin");
  const actors = dictionary("actors", "name run");
  const senders = dictionary("senders", "actor_id client");
  const kinds = dictionary("kinds", "method scope decision access source layer blind_spot run_evidence internal");
  const outcomes = dictionary("outcomes", "kind_id source_file access_reason status");

  const senderIds = remembered(({ run, client }: Sender) => {
    const actorId = actors.idOf(run ?? client, run);
    return { id: actors.addedId ? senders.add(actorId, client) : senders.idOf(actorId, client), actorId };
  });
  const endpointIds = remembered(({ domain, host, port, destIp, origin }: Endpoint): EndpointIds => {
    const domainId = domains.idOf(domain);
    const values = [domainId, host, port, destIp, origin];
    return { id: domains.addedId ? endpoints.add(...values) : endpoints.idOf(...values), domainId };
  });
  const outcomeIds = remembered((outcome: Outcome): OutcomeIds => {
    const { decision, access, method, source, layer, blindSpot, runEvidence } = outcome;
    const internal = Number(outcome.internal);
    const scope = outcome.seenByProxy ? 2 : internal;
    const kindId = kinds.idOf(method, scope, decision, access, source, layer, blindSpot, runEvidence, internal);
    const id = outcomes.idOf(kindId, outcome.sourceFile, outcome.accessReason, outcome.status);
    return { id, kindId, wrote: decision === "allowed" && isWrite(access) };
  });

  return (packed) => {
    const known = packed.senders.map(senderIds);
    // An import may give a run its eval at any time.
    const evals = new Map<number, string>();
    connection.each(
      "a.id, a.eval",
      "json_each(?) ids CROSS JOIN actors a ON a.id = ids.value WHERE a.eval IS NOT NULL",
      [JSON.stringify(known.map(({ actorId }) => actorId))],
      (id: number, name: string) => evals.set(id, name),
    );
    return {
      packed,
      senders: known.map(({ id, actorId }) => ({ id, actorId, eval: evals.get(actorId) ?? "" })),
      endpoints: packed.endpoints.map(endpointIds),
      outcomes: packed.outcomes.map(outcomeIds),
    };
  };
}
