import type { Format, ParserOptions } from "../format";
import { type JsonObject, notJson, parseObject } from "../shared/json";
import { lineParser, type ParseResult, rejected } from "../shared/parse-result";
import { parseTimestamp } from "../shared/timestamp";
import { countOf, statusOf, textOf } from "../shared/values";
import { type EnvoyEntry, outcomeOf } from "./entry";
import { readTextEntry } from "./text-entry";

/** The process logs of Envoy and of Istio's agent. */
const CHATTER =
  /^(?:\[\d{4}-\d\d-\d\d [\d:.]+\]\[\d+\]\[|\d{4}-\d\d-\d\dT[\d:.]+Z\s+(?:trace|debug|info|warn|warning|error|critical)\s)/;
const TELLING_KEYS = ["response_flags", "upstream_host", "upstream_cluster", "authority", ":authority"];

function isAccessRecord(object: JsonObject): boolean {
  return ("response_code" in object || "bytes_received" in object) && TELLING_KEYS.some((key) => key in object);
}

/** Istio's names come first, then Envoy Gateway's. */
function jsonEntry(object: JsonObject, { settings, zone }: ParserOptions): EnvoyEntry {
  const text = (...keys: string[]) => keys.reduce<string | null>((found, key) => found ?? textOf(object[key]), null);
  const runHeader = settings.runs.header.toLowerCase();
  return {
    startMs: parseTimestamp(text("start_time", "timestamp", "@timestamp", "time"), zone),
    durationMs: countOf(object.duration),
    method: text("method", ":method"),
    path: text("path", "x-envoy-origin-path", ":path"),
    status: statusOf(object.response_code),
    flags: text("response_flags"),
    details: `${text("response_code_details")} ${text("connection_termination_details")}`,
    bytesSent: countOf(object.bytes_received),
    bytesReceived: countOf(object.bytes_sent),
    forwardedFor: text("x_forwarded_for", "x-forwarded-for"),
    authority: text("authority", ":authority"),
    upstreamHost: "upstream_host" in object ? text("upstream_host") : undefined,
    upstreamLocal: text("upstream_local_address"),
    cluster: text("upstream_cluster"),
    downstreamLocal: text("downstream_local_address"),
    downstreamRemote: text("downstream_remote_address"),
    sni: text("requested_server_name"),
    route: text("route_name"),
    headerRun: text(runHeader, runHeader.replaceAll("-", "_"), settings.runs.header),
  };
}

function readLine(line: string, options: ParserOptions, ingresses: Set<string | null>): ParseResult {
  const entry = readTextEntry(line);
  if (entry) return outcomeOf(entry, options, ingresses);
  if (CHATTER.test(line)) return null;
  const object = parseObject(line);
  if (object && isAccessRecord(object)) return outcomeOf(jsonEntry(object, options), options, ingresses);
  if (object && "level" in object) return null;
  return object || line.startsWith("[") ? rejected("not a record in Envoy's or Istio's default format") : notJson(line);
}

/** Envoy, Envoy Gateway and Istio. One container's log can hold both text and JSON. */
export const envoy: Format = {
  name: "envoy",
  family: "envoy",
  layer: "proxy",
  recognises: (line) => readTextEntry(line) !== null || isAccessRecord(parseObject(line) ?? {}),
  createParser(options) {
    const ingresses = new Set<string | null>();
    return lineParser((line) => readLine(line, options, ingresses));
  },
};
