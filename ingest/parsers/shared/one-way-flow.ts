import { normaliseHost } from "../../../lib/destination/destination";
import type { LogRecord } from "../../../lib/event/log-record";
import type { ParserOptions } from "../format";
import { addressOrNull } from "./endpoint";
import { BAD_ADDRESS, BAD_TIME, INBOUND, type ParseResult } from "./parse-result";
import { makeRecord } from "./record";
import { elapsedMs } from "./values";

export interface FlowEnd {
  address: string | null;
  port: number | null;
  name?: string | null;
  labels?: Record<string, string>;
}

export type Side = "source" | "destination";

/** One direction of a connection during one time window, as AWS, GCP and NetFlow log it. */
export interface OneWayFlow {
  startMs: number | null;
  endMs: number | null;
  protocol: string | null;
  source: FlowEnd;
  destination: FlowEnd;
  bytes: number | null;
  /** Only where `bytes` includes their headers. */
  packets?: number | null;
  /** The bytes of the other direction, where an exporter logs both. */
  reverseBytes?: number | null;
  rejected?: boolean;
  /** The end that opened the connection, where TCP flags show it. */
  opener?: Side | null;
  /** The end that the reporting interface belongs to. */
  local?: Side | null;
  observer?: string | null;
}

/** Longer than the pause between two windows of a busy connection, and shorter than the usual reuse of a port. */
const FLOW_GAP_MS = 120_000;
const FIRST_UNPRIVILEGED_PORT = 1024;
const FIRST_EPHEMERAL_PORT = 32_768;
/** Services whose port can be higher than the one that a NAT gateway picks for its client. */
const HIGH_SERVICE_PORTS = new Set([1080, 3128, 3306, 5432, 6379, 8000, 8080, 8443, 8888, 9418, 27017]);
/** Multicast and broadcast addresses only ever receive. */
const GROUP_ADDRESS = /^(?:22[4-9]\.|23\d\.|255\.|ff[\da-f]{2}:)/i;

type IsInternal = ParserOptions["isInternal"];

/** Returns a function that orients a flow, so that both directions of a connection have the same client and key. */
export function createFlowOrienter(family: string, options: ParserOptions): (flow: OneWayFlow) => ParseResult {
  const isInternal = (address: string) => options.isInternal(address.includes(":") ? normaliseHost(address) : address);
  return (flow) => {
    const source = addressOrNull(flow.source.address);
    const destination = addressOrNull(flow.destination.address);
    if (flow.startMs === null) return BAD_TIME;
    if (source === null || destination === null) return BAD_ADDRESS;

    const inside = insideEnd(source, destination, isInternal);
    // A packet that was stopped on its way in is nothing that a sandbox did, whatever its ports suggest.
    if (flow.rejected && (flow.local ?? inside) === "destination") return INBOUND;
    const client = flow.opener ?? clientByPorts(flow, inside ?? flow.local ?? null);
    if (flow.local && flow.local !== client) return INBOUND;
    if ((flow.endMs ?? flow.startMs) < flow.startMs) options.warn("a flow ends before it starts, so its duration was left out");
    return orientedRecord(family, { ...flow, bytes: possibleBytes(flow.bytes, flow.packets, options) }, flow.startMs, client);
  };
}

/** A count of bytes, unless the packets that are said to have carried them prove it wrong. */
export function possibleBytes(bytes: number | null, packets: number | null | undefined, { warn }: ParserOptions): number | null {
  if (bytes === null || bytes >= (packets ?? 0)) return bytes;
  warn("a flow has more packets than bytes, so its size was left out; the two columns may be swapped");
  return null;
}

function insideEnd(source: string, destination: string, isInternal: IsInternal): Side | null {
  const sourceIsInternal = isInternal(source);
  if (sourceIsInternal === isInternal(destination)) return null;
  return sourceIsInternal ? "source" : "destination";
}

/** The server is the end with the lower port, unless that would pass off a sandbox's own connection as inbound. */
function clientByPorts({ source, destination }: OneWayFlow, inside: Side | null): Side {
  if (source.port === null || destination.port === null || GROUP_ADDRESS.test(destination.address ?? "")) return "source";
  if (inside) {
    const [own, peer] = inside === "source" ? [source.port, destination.port] : [destination.port, source.port];
    if (own === peer || own >= FIRST_EPHEMERAL_PORT) return inside;
    if (own >= FIRST_UNPRIVILEGED_PORT && HIGH_SERVICE_PORTS.has(peer) && !HIGH_SERVICE_PORTS.has(own)) return inside;
  }
  return source.port < destination.port ? "destination" : "source";
}

function orientedRecord(family: string, flow: OneWayFlow, timeMs: number, clientSide: Side): LogRecord {
  const isForward = clientSide === "source";
  const [client, server] = isForward ? [flow.source, flow.destination] : [flow.destination, flow.source];
  return makeRecord({
    type: "flow",
    layer: "network",
    timeMs,
    durationMs: elapsedMs(timeMs, flow.endMs),
    client: client.address,
    host: server.name,
    port: server.port,
    destIp: server.address,
    decision: flow.rejected ? "denied" : "allowed",
    bytesSent: isForward ? flow.bytes : flow.reverseBytes,
    bytesReceived: isForward ? flow.reverseBytes : flow.bytes,
    labels: client.labels,
    connection: {
      key: `${family} ${flow.protocol} ${client.address} ${client.port} ${server.address} ${server.port}`,
      role: "totals",
      gapMs: FLOW_GAP_MS,
      observer: flow.observer ?? undefined,
    },
  });
}
