import type { ConnectionRole, Decision, Layer } from "./event";

/** What a parser reads from a log, before it is normalised, classified and tied to a run. */
export interface LogRecord {
  /** A `call` is a transcript's, and shows no URL. */
  type: "request" | "tunnel" | "rejected_handshake" | "flow" | "lookup" | "call";
  layer: Layer;
  /** The start, where the log gives it, in whole milliseconds. */
  timeMs: number;
  durationMs: number | null;
  /** An address or a name, without a port. */
  client: string | null;
  /** The name or address asked for, without a port; any case. For a lookup, the name. Falls back to `destIp`. */
  host: string | null;
  port: number | null;
  destIp: string | null;
  method: string | null;
  /** Absolute and as logged. Only a `request` has one. */
  url: string | null;
  /** The logger may have cut the query off, and left a bare question mark. */
  mayStripQuery?: boolean;
  decision: Decision;
  status: number | null;
  bytesSent: number | null;
  bytesReceived: number | null;
  /** The user or role that the proxy authenticated. */
  user: string | null;
  /** A run id that the client itself supplied. */
  headerRun: string | null;
  /** A run that the log states outright. */
  statedRun?: { run: string; eval: string | null; task: string | null };
  /** The client pod's labels, without their `k8s:` prefix. */
  labels?: Record<string, string>;
  /** The addresses that a lookup returned. */
  answers?: string[];
  truncated?: true;
  connection?: ConnectionPart;
}

/** Ties a record to the others of its connection, in any file and any order. */
export interface ConnectionPart {
  /** Equal for all records of one connection. Start it with the format's family. */
  key: string;
  role: ConnectionRole;
  /** Records with one key that lie further apart than this are different connections, since ports are reused. */
  gapMs: number;
  /** Where several interfaces or exporters report the same packets, which one this is. Only the largest report counts. */
  observer?: string;
}
