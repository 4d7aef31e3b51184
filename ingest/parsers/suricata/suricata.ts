import type { ConnectionRole } from "../../../lib/event/event";
import type { LogRecord } from "../../../lib/event/log-record";
import type { ParserOptions } from "../format";
import { addressOrNull, type Endpoint, portOf } from "../shared/endpoint";
import { isObject, type JsonObject, jsonFormat, listOf, objectOf } from "../shared/json";
import { requestFields } from "../shared/observed-request";
import { createFlowOrienter, possibleBytes } from "../shared/one-way-flow";
import { BAD_ADDRESS, BAD_TIME, type ParseResult, rejected, skipped } from "../shared/parse-result";
import { makeRecord } from "../shared/record";
import { parseTimestamp } from "../shared/timestamp";
import { countOf, elapsedMs, statusOf, textOf } from "../shared/values";

/** A flow's id is not reused soon, and its flow event spans all the others. */
const JOIN_GAP_MS = 600_000;
const DNS_PORTS = new Set([53, 5353, 5355]);
const UNUSED_TYPES = new Set(["stats", "engine", "fileinfo", "anomaly", "frame", "arp"]);
const CLIENT_FIRST_TYPES = new Set(["flow", "netflow", "http", "tls", "quic"]);

interface Ends {
  client: Endpoint;
  server: Endpoint;
}

/** AWS Network Firewall nests the record. */
function eventOf(line: JsonObject): JsonObject {
  return isObject(line.event) && "event_type" in line.event ? line.event : line;
}

function createReader(options: ParserOptions): (line: JsonObject) => ParseResult {
  const orient = createFlowOrienter("suricata", options);
  return (line) => {
    const event = eventOf(line);
    const type = textOf(event.event_type);
    if (type === null) return rejected("not an EVE record");
    if (UNUSED_TYPES.has(type)) return skipped("an EVE event that adds nothing to its flow, such as fileinfo or stats");
    const timeMs = parseTimestamp(event.timestamp, options.zone);
    const ends = endsOf(event);
    if (timeMs === null) return BAD_TIME;
    if (ends === null) return type === "alert" ? skipped("an alert about no connection") : BAD_ADDRESS;
    if (type !== "netflow") return readEvent(type, event, timeMs, ends, options);

    const netflow = objectOf(event.netflow);
    const outcome = orient({
      startMs: parseTimestamp(netflow.start) ?? timeMs,
      endMs: parseTimestamp(netflow.end),
      protocol: textOf(event.proto),
      source: { address: ends.client.host, port: ends.client.port },
      destination: { address: ends.server.host, port: ends.server.port },
      bytes: countOf(netflow.bytes),
      packets: countOf(netflow.pkts),
    });
    if (outcome && "host" in outcome) outcome.connection = connectionOf(event, "totals", "netflow") ?? outcome.connection;
    return outcome;
  };
}

function connectionOf(event: JsonObject, role: ConnectionRole, observer?: string): LogRecord["connection"] {
  const flowId = textOf(event.flow_id);
  if (flowId === null) return undefined;
  // Old versions' ids exceed 2^53 and are rounded when parsed, so the ports keep neighbours apart.
  const ports = [portOf(event.src_port), portOf(event.dest_port)].sort().join();
  return { key: `suricata ${flowId} ${ports}`, role, gapMs: JOIN_GAP_MS, observer };
}

function endsOf(event: JsonObject): Ends | null {
  const sourceIp = addressOrNull(textOf(event.src_ip));
  const destinationIp = addressOrNull(textOf(event.dest_ip));
  if (sourceIp === null || destinationIp === null) return null;
  const source = { host: sourceIp, port: portOf(event.src_port) };
  const destination = { host: destinationIp, port: portOf(event.dest_port) };
  return isFromServer(event, source, destination)
    ? { client: destination, server: source }
    : { client: source, server: destination };
}

/** Versions disagree on which way round a DNS response goes, and alerts and other events follow the packet that raised them. */
function isFromServer(event: JsonObject, source: Endpoint, destination: Endpoint): boolean {
  if (event.event_type === "dns") return DNS_PORTS.has(source.port ?? 0) && !DNS_PORTS.has(destination.port ?? 0);
  if (CLIENT_FIRST_TYPES.has(textOf(event.event_type) ?? "")) return false;
  if ("direction" in event) return event.direction === "to_client";
  return (source.port ?? 1024) < 1024 && (destination.port ?? 0) >= 1024;
}

function readEvent(
  type: string,
  event: JsonObject,
  timeMs: number,
  { client, server }: Ends,
  options: ParserOptions,
): ParseResult {
  const record = (role: ConnectionRole, fields: Partial<LogRecord>) =>
    makeRecord({
      type: "flow",
      layer: "network",
      timeMs,
      client: client.host,
      destIp: server.host,
      port: server.port,
      connection: connectionOf(event, role, role === "totals" ? "flow" : undefined),
      ...fields,
    });

  switch (type) {
    case "flow":
      return record("totals", flowFields(event, timeMs, options));
    case "http":
      if (objectOf(objectOf(event.http).http2).stream_id === 0) return skipped("an HTTP/2 frame that is no request");
      return record("request", httpFields(objectOf(event.http), server));
    case "dns":
      return readDns(objectOf(event.dns), record);
    default: {
      const verdicts = [objectOf(event.alert).action, objectOf(event.verdict).action];
      const isBlocked = type === "drop" || verdicts.includes("blocked") || verdicts.includes("drop");
      const sni = textOf(objectOf(event.tls).sni) ?? textOf(objectOf(event.quic).sni);
      // Any other event at least shows its connection. AWS Network Firewall logs a name or a URL nowhere but in an alert.
      const named = isObject(event.http) ? httpFields(event.http, server) : { host: sni };
      return record("opening", { ...named, bytesReceived: null, decision: isBlocked ? "denied" : "allowed" });
    }
  }
}

function flowFields(event: JsonObject, loggedMs: number, options: ParserOptions): Partial<LogRecord> {
  const flow = objectOf(event.flow);
  // The event's own timestamp is when the flow was flushed, which can be hours later.
  const timeMs = parseTimestamp(flow.start) ?? loggedMs;
  const wasUnanswered = event.proto === "TCP" && flow.pkts_toclient === 0 && objectOf(event.tcp).state === "syn_sent";
  return {
    timeMs,
    durationMs: elapsedMs(timeMs, parseTimestamp(flow.end)),
    decision: flow.action === "drop" ? "denied" : wasUnanswered ? "failed" : "allowed",
    bytesSent: possibleBytes(countOf(flow.bytes_toserver), countOf(flow.pkts_toserver), options),
    bytesReceived: possibleBytes(countOf(flow.bytes_toclient), countOf(flow.pkts_toclient), options),
  };
}

function httpFields(http: JsonObject, server: Endpoint): Partial<LogRecord> {
  // For HTTP/2, some versions give these only among the headers.
  const header = (name: string) =>
    textOf(
      listOf(http.request_headers)
        .map(objectOf)
        .find((field) => field.name === name)?.value,
    );
  return {
    ...requestFields({
      method: textOf(http.http_method) ?? header(":method"),
      hostHeader: textOf(http.hostname) ?? header(":authority") ?? header("host"),
      target: textOf(http.url) ?? header(":path"),
      server,
    }),
    status: statusOf(http.status),
    bytesReceived: countOf(http.length),
  };
}

function readDns(dns: JsonObject, record: (role: ConnectionRole, fields: Partial<LogRecord>) => LogRecord): ParseResult {
  const host = textOf(objectOf(listOf(dns.queries)[0]).rrname) ?? textOf(dns.rrname);
  if (host === null) return skipped("a DNS message without a question");
  if (dns.type === "query" || dns.type === "request") return record("request", { type: "lookup", host });

  const grouped = objectOf(dns.grouped);
  const data = [
    dns.rdata,
    ...listOf(dns.answers).map((answer) => objectOf(answer).rdata),
    ...listOf(grouped.A),
    ...listOf(grouped.AAAA),
  ];
  const answers = [...new Set(data.flatMap((value) => addressOrNull(textOf(value)) ?? []))];
  // Version 1 writes a record for each resource record, under that record's own name.
  const isSingleResource = !("version" in dns) && "ttl" in dns;
  if (isSingleResource && answers.length === 0) return skipped("a DNS answer that holds no address");
  return record("opening", { type: "lookup", host, answers: answers.length > 0 ? answers : undefined });
}

export const suricataEve = jsonFormat({
  name: "suricata-eve",
  family: "suricata",
  layer: "network",
  recognises(line) {
    const event = eventOf(line);
    return typeof event.event_type === "string" && "timestamp" in event && ("src_ip" in event || "stats" in event);
  },
  createReader,
});
