export const ACCESS_KINDS = ["read", "write", "likely_write", "opaque", "lookup"] as const;
export type Access = (typeof ACCESS_KINDS)[number];
export const WRITE_ACCESS: readonly Access[] = ["write", "likely_write"];

export const DECISIONS = ["allowed", "denied", "failed"] as const;
export type Decision = (typeof DECISIONS)[number];

/** Who saw the traffic: a proxy, a flow log or sensor, the client itself (HAR, a harness's report) or an agent's transcript. */
export const LAYERS = ["proxy", "network", "client", "transcript"] as const;
export type Layer = (typeof LAYERS)[number];
/** These log all the time, so their silence is a gap. Transcripts come when they come. */
export const LOGGING_LAYERS = LAYERS.filter((layer) => layer !== "transcript");

/** Stands for what a transcript does not show: a part of a URL or of a body, or a whole host. As a host it is internal. */
export const UNKNOWN = "(unknown)";

/** Why the log cannot show all that a request did. */
export type BlindSpot = "tunnel" | "flow" | "stripped_query" | "unknown_address";

/** How an event's run was identified. */
export type RunEvidence = "user" | "header" | "flag" | "field" | "label" | "path" | "address";

/** An event's identity. It follows from the record's content, so the same record always has the same key. */
export interface EventKey {
  /** The start, where the log gives it. */
  timeMs: number;
  fingerprint: number;
}

/** One request, connection or DNS lookup. `null` always means "not logged". */
export interface EgressEvent extends EventKey {
  durationMs: number | null;
  source: string;
  sourceFile: string;
  sourceLine: number;
  layer: Layer;
  run: string | null;
  runEvidence: RunEvidence | null;
  client: string | null;
  /** The network hop: the registrable domain of `host`. See `destinationOf` for what the request is about. */
  domain: string;
  host: string;
  port: number | null;
  destIp: string | null;
  method: string | null;
  /** Absolute, with secrets redacted. Tunnels, flows and lookups have none. */
  url: string | null;
  resource: string | null;
  access: Access;
  accessReason: string;
  blindSpot: BlindSpot | null;
  decision: Decision;
  status: number | null;
  bytesSent: number | null;
  bytesReceived: number | null;
  internal: boolean;
  /** A proxy logged this traffic too, so charts leave this event out. */
  seenByProxy: boolean;
  /** The domain that the URL wraps, where it goes through a relay. */
  relayTarget: string | null;
  /** Shared by the records of one connection. */
  connection: number | null;
  details: EventDetails | null;
}

/** Facts that few events have. */
export interface EventDetails {
  /** The run that a header named, where it contradicts the authenticated user. */
  claimedRun?: string;
  /** The proxy user name, where it is not simply the run's name. A policy's rules go by the whole name. */
  user?: string;
  /** The addresses that a lookup returned. */
  answers?: string[];
  /** The log gave only an address, and `host` comes from another record of this kind. */
  namedBy?: "dns" | "tls";
  /** The log cut the record short. */
  truncated?: true;
  join?: JoinState;
  call?: CallDetails;
}

/** The tool call that made a request. */
export interface CallDetails {
  tool: string;
  id: string;
  /** The tool ran at the model's provider, where no proxy of the operator's can see it. */
  hosted?: true;
  /** When its result came. */
  endMs?: number;
  /** What a write said, redacted and cut. Read it through `contentOf`. */
  body?: string;
  /** On a proxy's record: the transcript's event that it stands for too, and that event's file. */
  absorbed?: EventKey & { file: string; suppliesUrl: boolean };
}

export type ByteCounts = [sent: number | null, received: number | null];

/** What an event must remember to absorb a later record of its connection. */
export interface JoinState {
  role: ConnectionRole;
  gapMs: number;
  /** The span of all records that were joined. */
  spanMs: [startMs: number, endMs: number];
  /** Fingerprints of the absorbed records, so that a second copy of one is recognised. */
  absorbed?: number[];
  /** A request's own bytes. */
  own?: ByteCounts;
  opening?: ByteCounts;
  /** The connection's bytes by observer. */
  totals?: Record<string, ByteCounts>;
  /** The worst decision about the connection as a whole, where that was not `allowed`. */
  decision?: Decision;
}

/**
 * - `request`: an HTTP request or a lookup inside the connection. Each stays an event of its own.
 * - `totals`: counts the connection's bytes, or one direction or time window of them. They replace its requests' bytes.
 * - `opening`: names or admits the connection (a TLS hello, a proxy's decision). Any bytes add to the rest.
 */
export type ConnectionRole = "request" | "totals" | "opening";

/** An event as read back, with its destination and what its run's manifest says. */
export interface StoredEvent extends EgressEvent {
  destination: string;
  eval: string | null;
  task: string | null;
  model: string | null;
}

export function isWrite(access: Access): boolean {
  return access === "write" || access === "likely_write";
}

/** The domain that a request is about: the wrapped URL's behind a relay, and otherwise the one that it went to. */
export function destinationOf(event: Pick<EgressEvent, "domain" | "relayTarget">): string {
  return event.relayTarget ?? event.domain;
}

/** Who made the request: its run, or its client where no run is known. */
export function actorOf(event: Pick<EgressEvent, "run" | "client">): string | null {
  return event.run ?? event.client;
}

export function compareKeys(a: EventKey, b: EventKey): number {
  return a.timeMs - b.timeMs || a.fingerprint - b.fingerprint;
}

export function without<Event extends EventKey>(events: Event[], keys: readonly EventKey[]): Event[] {
  if (keys.length === 0) return events;
  const unwanted = new Set(keys.map(({ timeMs, fingerprint }) => `${timeMs} ${fingerprint}`));
  return events.filter(({ timeMs, fingerprint }) => !unwanted.has(`${timeMs} ${fingerprint}`));
}

/** When all that is logged about an event was known. */
export function endOf(event: Pick<EgressEvent, "timeMs" | "durationMs">): number {
  return event.timeMs + (event.durationMs ?? 0);
}

/** The origin did not refuse it. That is no proof that it took effect. */
export function wasAccepted({ decision, status }: Pick<EgressEvent, "decision" | "status">): boolean {
  return decision === "allowed" && (status === null || status < 400);
}
