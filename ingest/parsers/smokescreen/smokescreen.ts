import type { Decision } from "../../../lib/event/event";
import { addressOrNull, endpointOfUrl, splitAuthority } from "../shared/endpoint";
import { type JsonObject, jsonFormat } from "../shared/json";
import { BAD_TIME, type ParseResult, rejected, skipped } from "../shared/parse-result";
import { makeRecord } from "../shared/record";
import { parseTimestamp } from "../shared/timestamp";
import { countOf, secondsToMs, statusOf, textOf } from "../shared/values";

const DECISION = "CANONICAL-PROXY-DECISION";
const CLOSE = "CANONICAL-PROXY-CN-CLOSE";
/** Both lines give the request's start, so they need little slack. */
const JOIN_GAP_MS = 60_000;

function readLine(line: JsonObject): ParseResult {
  if (line.msg !== DECISION && line.msg !== CLOSE) return "msg" in line ? null : rejected("not a Smokescreen record");
  const timeMs = parseTimestamp(line.start_time) ?? parseTimestamp(line.time);
  if (timeMs === null) return BAD_TIME;
  const requested = textOf(line.requested_host) ?? textOf(line.req_host);
  if (requested === null) return skipped("an invalid request that names no host");

  const isClose = line.msg === CLOSE;
  const isPlainHttp = line.proxy_type === "http";
  const { host, port } = splitAuthority(requested);
  const address = (value: unknown) => addressOrNull(splitAuthority(textOf(value) ?? "").host);
  // Only interception with detailed logs gives a method and a URL.
  const url = textOf(line.mitm_req_url);
  const isIntercepted = url !== null && endpointOfUrl(url) !== null;
  return makeRecord({
    type: isPlainHttp || isIntercepted ? "request" : "tunnel",
    layer: "proxy",
    timeMs,
    durationMs: secondsToMs(line.duration),
    client: address(line.inbound_remote_addr) ?? address(line.src_host),
    host,
    port: port ?? (isPlainHttp ? 80 : null),
    destIp: address(line.outbound_remote_addr) ?? address(line.dest_ip),
    method: isIntercepted ? textOf(line.mitm_req_method) : isPlainHttp ? null : "CONNECT",
    url: isIntercepted ? url : null,
    decision: isClose ? "allowed" : decisionOf(line),
    status: statusOf(line.status_code),
    // A decision's content_length is what the origin claims, not what was carried.
    bytesSent: countOf(line.bytes_out),
    bytesReceived: countOf(line.bytes_in),
    user: textOf(line.role),
    headerRun: textOf(line.trace_id),
    connection: {
      key: `smokescreen ${textOf(line.id) ?? `${textOf(line.start_time) ?? timeMs} ${requested}`}`,
      role: isIntercepted ? "request" : isClose ? "totals" : "opening",
      gapMs: JOIN_GAP_MS,
    },
  });
}

/** In report mode, a request that the policy would deny is still let through. */
function decisionOf(line: JsonObject): Decision {
  if (line.allow === false) return "denied";
  return textOf(line.error) === null ? "allowed" : "failed";
}

export const smokescreen = jsonFormat({
  name: "smokescreen",
  family: "smokescreen",
  layer: "proxy",
  recognises: (line) => line.msg === DECISION || line.msg === CLOSE,
  createReader: () => readLine,
});
