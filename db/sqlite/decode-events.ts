import { destinationOf, type StoredEvent } from "../../lib/event/event";
import { type Endpoint, type Outcome, resourceFrom, type Sender } from "../../lib/event/packed-events";
import { type Connection, objectOf, type Value } from "./connection";

type Text = string | null;
type Count = number | null;
export type EventRow = [
  timeMs: number,
  fingerprint: number,
  endpointId: number,
  senderId: number,
  outcomeId: number,
  durationMs: Count,
  sourceLine: number,
  bytesSent: Count,
  bytesReceived: Count,
  path: Text,
  resource: Text,
  relayTarget: Text,
  connection: Count,
  details: Text,
];

export const EVENT_ROW_COLUMNS = `time_ms, fingerprint, endpoint_id, sender_id, outcome_id, duration_ms, source_line, bytes_sent, bytes_received, path,
  resource, relay_target, connection, details`;

const ENDPOINT_COLUMNS = { domain: "d.name", host: "t.host", port: "t.port", destIp: "t.dest_ip", origin: "t.origin" };
const SENDER_COLUMNS = { client: "t.client", run: "a.run", eval: "a.eval", task: "a.task" };
const OUTCOME_COLUMNS = {
  source: "k.source",
  sourceFile: "t.source_file",
  layer: "k.layer",
  runEvidence: "k.run_evidence",
  method: "k.method",
  access: "k.access",
  accessReason: "t.access_reason",
  blindSpot: "k.blind_spot",
  decision: "k.decision",
  status: "t.status",
  internal: "k.internal",
  seenByProxy: "k.scope = 2",
};

/** Rows with the dictionary entries that they name. They cost a fraction of their events to copy to another thread. */
export interface EventRows {
  rows: EventRow[];
  endpoints: Map<Value | undefined, Omit<Endpoint, "destination">>;
  senders: Map<Value | undefined, Sender & Pick<StoredEvent, "eval" | "task">>;
  outcomes: Map<Value | undefined, Outcome>;
}

/** Reads each dictionary entry once for the page, which costs far less than joining its text to every row. */
export function withEntries(connection: Connection, rows: EventRow[]): EventRows {
  const entries = <Entry>(columns: Record<keyof NoInfer<Entry>, string>, from: string, position: 2 | 3 | 4) => {
    const ids = JSON.stringify([...new Set(rows.map((row) => row[position]))]);
    const names = Object.keys(columns);
    const found = new Map<Value | undefined, Entry>();
    connection.each(
      `${Object.values(columns).join(", ")}, t.id`,
      `json_each(?) ids CROSS JOIN ${from} WHERE t.id = ids.value`,
      [ids],
      (...cells) => {
        found.set(cells.at(-1), objectOf(names, cells) as Entry);
      },
    );
    return found;
  };
  return {
    rows,
    endpoints: entries(ENDPOINT_COLUMNS, "endpoints t CROSS JOIN domains d ON d.id = t.domain_id", 2),
    senders: entries(SENDER_COLUMNS, "senders t CROSS JOIN actors a ON a.id = t.actor_id", 3),
    outcomes: entries(OUTCOME_COLUMNS, "outcomes t CROSS JOIN kinds k ON k.id = t.kind_id", 4),
  };
}

export function decodeEvents({ rows, endpoints, senders, outcomes }: EventRows): StoredEvent[] {
  return rows.map((row) => {
    const [timeMs, fingerprint, endpointId, senderId, outcomeId, durationMs, sourceLine, bytesSent, bytesReceived, path] = row;
    const [endpoint, sender, outcome] = [endpoints.get(endpointId), senders.get(senderId), outcomes.get(outcomeId)];
    if (!endpoint || !sender || !outcome) throw new Error("The database is damaged: an event refers to a missing entry.");
    return {
      timeMs,
      fingerprint,
      durationMs,
      source: outcome.source,
      sourceFile: outcome.sourceFile,
      sourceLine,
      layer: outcome.layer,
      run: sender.run,
      runEvidence: outcome.runEvidence,
      client: sender.client,
      domain: endpoint.domain,
      destination: destinationOf({ domain: endpoint.domain, relayTarget: row[11] }),
      host: endpoint.host,
      port: endpoint.port,
      destIp: endpoint.destIp,
      method: outcome.method,
      url: path === null ? null : endpoint.origin + path,
      resource: resourceFrom(row[10], endpoint.host, path),
      access: outcome.access,
      accessReason: outcome.accessReason,
      blindSpot: outcome.blindSpot,
      decision: outcome.decision,
      status: outcome.status,
      bytesSent,
      bytesReceived,
      internal: Boolean(outcome.internal),
      seenByProxy: Boolean(outcome.seenByProxy),
      relayTarget: row[11],
      connection: row[12],
      details: row[13] === null ? null : JSON.parse(row[13]),
      eval: sender.eval,
      task: sender.task,
    };
  });
}
