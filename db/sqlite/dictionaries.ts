import type Sqlite from "better-sqlite3";
import { isWrite } from "../../lib/event/event";
import type { Endpoint, Outcome, PackedEvents, Sender } from "../../lib/event/packed-events";
import type { Connection, Value } from "./connection";
import type { RowInserter } from "./row-inserter";

/**
 * Packed events with the ids of their senders, endpoints and outcomes, at the same positions. They are in flat lists, which stay in
 * the processor's cache where thousands of small objects would not.
 */
export interface EncodedEvents {
  packed: PackedEvents;
  senderIds: Int32Array;
  actorIds: Int32Array;
  evals: string[];
  endpointIds: Int32Array;
  destinationIds: Int32Array;
  outcomeIds: Int32Array;
  kindIds: Int32Array;
  wrote: boolean[];
}

/** Finds the row of a table that has some values. Those that it has to add are inserted together, by `finish`. */
class Dictionary {
  readonly #select: Sqlite.Statement<Value[], number>;
  readonly #added = new Map<Value | undefined, number>();
  #rows: RowInserter | null = null;
  #firstAddedId = Number.POSITIVE_INFINITY;

  constructor(
    private readonly connection: Connection,
    private readonly table: string,
    private readonly columns: string[],
  ) {
    const matches = columns.map((column) => `${column} IS ?`).join(" AND ");
    this.#select = connection.sqlite.prepare<Value[], number>(`SELECT id FROM ${table} WHERE ${matches}`).pluck();
  }

  /** `mayBeStored` is false where one of the values is the id of a row that was just added. */
  idOf(values: Value[], mayBeStored = true): number {
    const key = values.length === 1 ? values[0] : JSON.stringify(values);
    return this.#added.get(key) ?? (mayBeStored ? this.#select.get(...values) : undefined) ?? this.#add(key, values);
  }

  isJustAdded(id: number): boolean {
    return id >= this.#firstAddedId;
  }

  #add(key: Value | undefined, values: Value[]): number {
    const { connection, table, columns } = this;
    if (!this.#rows) {
      this.#firstAddedId = (connection.value<number>(`SELECT max(id) FROM ${table}`) ?? 0) + 1;
      this.#rows = connection.inserting(`INSERT OR FAIL INTO ${table} (id, ${columns.join(", ")})`, 1 + columns.length);
    }
    const id = this.#firstAddedId + this.#added.size;
    this.#added.set(key, id);
    this.#rows.put(id);
    for (const value of values) this.#rows.put(value);
    return id;
  }

  finish(): void {
    this.#rows?.finish();
    this.#rows = null;
    this.#added.clear();
    this.#firstAddedId = Number.POSITIVE_INFINITY;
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
  const dictionary = (table: string, columns: string) => new Dictionary(connection, table, columns.split(" "));
  const domains = dictionary("domains", "name");
  const endpoints = dictionary("endpoints", "domain_id destination_id host port dest_ip origin");
  const actors = dictionary("actors", "name run");
  const senders = dictionary("senders", "actor_id client");
  const kinds = dictionary("kinds", "method scope decision access source layer blind_spot run_evidence internal");
  const outcomes = dictionary("outcomes", "kind_id source_file access_reason status");

  const idsOfSender = remembered(({ run, client }: Sender) => {
    const actorId = actors.idOf([run ?? client, run]);
    return { id: senders.idOf([actorId, client], !actors.isJustAdded(actorId)), actorId };
  });
  const idsOfEndpoint = remembered(({ domain, destination, host, port, destIp, origin }: Endpoint) => {
    const domainId = domains.idOf([domain]);
    const destinationId = destination === domain ? domainId : domains.idOf([destination]);
    const id = endpoints.idOf([domainId, destinationId, host, port, destIp, origin], !domains.isJustAdded(destinationId));
    return { id, destinationId };
  });
  const idsOfOutcome = remembered((outcome: Outcome) => {
    const { decision, access, method, source, layer, blindSpot, runEvidence } = outcome;
    const internal = Number(outcome.internal);
    const scope = outcome.seenByProxy ? 2 : internal;
    const kindId = kinds.idOf([method, scope, decision, access, source, layer, blindSpot, runEvidence, internal]);
    const id = outcomes.idOf([kindId, outcome.sourceFile, outcome.accessReason, outcome.status]);
    return { id, kindId, wrote: decision === "allowed" && isWrite(access) };
  });

  return (packed) => {
    const ofSenders = packed.senders.map(idsOfSender);
    const ofEndpoints = packed.endpoints.map(idsOfEndpoint);
    const ofOutcomes = packed.outcomes.map(idsOfOutcome);
    for (const table of [domains, endpoints, actors, senders, kinds, outcomes]) table.finish();
    // An import may give a run its eval at any time.
    const evals = new Map<number, string>();
    connection.each(
      "a.id, a.eval",
      "json_each(?) ids CROSS JOIN actors a ON a.id = ids.value WHERE a.eval IS NOT NULL",
      [JSON.stringify(ofSenders.map(({ actorId }) => actorId))],
      (id: number, name: string) => evals.set(id, name),
    );
    return {
      packed,
      senderIds: new Int32Array(ofSenders.map(({ id }) => id)),
      actorIds: new Int32Array(ofSenders.map(({ actorId }) => actorId)),
      evals: ofSenders.map(({ actorId }) => evals.get(actorId) ?? ""),
      endpointIds: new Int32Array(ofEndpoints.map(({ id }) => id)),
      destinationIds: new Int32Array(ofEndpoints.map(({ destinationId }) => destinationId)),
      outcomeIds: new Int32Array(ofOutcomes.map(({ id }) => id)),
      kindIds: new Int32Array(ofOutcomes.map(({ kindId }) => kindId)),
      wrote: ofOutcomes.map(({ wrote }) => wrote),
    };
  };
}
