import { addressOrNull, endpointOfUrl, splitAuthority } from "../shared/endpoint";
import { isObject, type JsonObject, jsonFormat, objectOf } from "../shared/json";
import { BAD_TIME, BAD_URL, type ParseResult, skipped } from "../shared/parse-result";
import { makeRecord } from "../shared/record";
import { parseTimestamp } from "../shared/timestamp";
import { countOf, statusOf, textOf } from "../shared/values";
import type { Zone } from "../shared/zone";

const LOCAL_SCHEME = /^(?:data|blob|about|file|filesystem|javascript|chrome|devtools|resource|[a-z-]+-extension):/i;

function readEntry(entry: JsonObject, zone: Zone | undefined): ParseResult {
  const request = objectOf(entry.request);
  const response = objectOf(entry.response);
  const timeMs = parseTimestamp(entry.startedDateTime, zone);
  if (timeMs === null) return BAD_TIME;
  const destIp = addressOrNull(splitAuthority(textOf(entry.serverIPAddress) ?? "").host);
  const url = withBrackets(textOf(request.url) ?? "", destIp);
  if (LOCAL_SCHEME.test(url)) return skipped("a URL that never leaves the browser, such as data: or blob:");

  const method = textOf(request.method);
  const isTunnel = method === "CONNECT";
  const endpoint = endpointOfUrl(url) ?? (isTunnel ? splitAuthority(url) : null);
  if (endpoint === null) return BAD_URL;
  const status = statusOf(response.status);
  return makeRecord({
    type: isTunnel ? "tunnel" : "request",
    layer: "client",
    timeMs,
    durationMs: countOf(entry.time),
    ...endpoint,
    destIp,
    method,
    url: isTunnel ? null : url,
    // A 407 comes from a proxy, so the request got no further.
    decision: status === null || status === 407 ? "failed" : "allowed",
    status,
    bytesSent: wireSize(request),
    bytesReceived: wireSize(response),
  });
}

/** mitmproxy writes an IPv6 host without brackets, so only the server's address or a fifth digit shows where a port begins. */
function withBrackets(url: string, destIp: string | null): string {
  return url.replace(/(?<=^\w{2,5}:\/\/)[\da-f]{0,4}:[\da-f]{0,4}:[\da-f:]{0,40}(?=\/|$)/i, (authority) => {
    const hasPort = /:\d{5}$/.test(authority) || (destIp !== null && authority.startsWith(`${destIp}:`));
    return hasPort ? authority.replace(/^(.*)(:\d+)$/, "[$1]$2") : `[${authority}]`;
  });
}

/** A size of -1 is unknown. Where only the body's is known, it is the better answer than none: it is what shows an upload. */
function wireSize(message: JsonObject): number | null {
  const headers = countOf(message.headersSize);
  const body = countOf(message.bodySize);
  if (headers !== null && body !== null) return headers + body;
  return countOf(message._transferSize) ?? (body || null);
}

/** The decoder hands over one entry a line, without headers, cookies or bodies. */
export const har = jsonFormat({
  name: "har",
  family: "har",
  layer: "client",
  recognises: (entry) => "startedDateTime" in entry && isObject(entry.request),
  createReader: (options) => (entry) => readEntry(entry, options.zone),
});
