import type { Decision } from "../../../lib/event/event";
import type { ConnectionPart } from "../../../lib/event/log-record";
import { addressOrNull, type Endpoint, endpointOfUrl, splitAuthority } from "../shared/endpoint";
import { BAD_TIME, BAD_URL, type ParseResult, skipped } from "../shared/parse-result";
import { makeRecord } from "../shared/record";

/** One access log record, whatever its layout. `null` is a field that the layout lacks or that Squid left unset. */
export interface SquidEntry {
  startMs: number | null;
  durationMs: number | null;
  client: string | null;
  clientPort: string | null;
  user: string | null;
  headerRun: string | null;
  method: string | null;
  /** An absolute URL, `host:port` for a CONNECT, or one of Squid's `error:` words. */
  target: string | null;
  /** It is the URL as the client sent it (`%>ru`), which Squid never strips of its query. */
  isTargetWhole?: boolean;
  status: number | null;
  /** The site's own answer, which `status` is not where Squid replaced it. */
  upstreamStatus: number | null;
  /** Such as `TCP_MISS_ABORTED`. */
  result: string | null;
  hierarchy: string | null;
  nextHop: string | null;
  bytesSent: number | null;
  bytesReceived: number | null;
  bumpMode: string | null;
  /** The error page that Squid served: `null` for none, and `undefined` where the layout does not say. */
  error: string | null | undefined;
  truncated: boolean;
}

/** A tunnel or the first inner request starts as the handshake's line ends. */
const HANDSHAKE_GAP_MS = 2000;

const LOST_ANSWER = /^ERR_(?:READ_TIMEOUT|READ_ERROR|ZERO_SIZE_OBJECT|INVALID_RESP)$/;
const CLIENT_BROKE_OFF = "ERR_SECURE_ACCEPT_FAIL";
const NOT_TLS = "ERR_PROTOCOL_UNKNOWN";

export function outcomeOf(entry: SquidEntry): ParseResult {
  const { target, startMs } = entry;
  if (startMs === null) return BAD_TIME;
  if (target === null || target.startsWith("error:")) return skipped("no request was received (an error: URL)");
  if (target.startsWith("cache_object:") || isOwnPage(entry, target)) return skipped("a request to Squid itself");
  if (entry.status === 407 && entry.result?.includes("DENIED") !== false) {
    return skipped(entry.user === null ? "proxy login challenge (407)" : "proxy login refused (407)");
  }

  const isTunnel = entry.method === "CONNECT" || (entry.method === null && !target.includes("/"));
  const endpoint = isTunnel ? splitAuthority(target) : endpointOfUrl(target);
  if (endpoint === null || (isTunnel && target.includes("/"))) {
    return isAnsweredBySquid(entry) ? skipped("an invalid request that names no host") : BAD_URL;
  }
  const decision = decisionOf(entry, isTunnel);
  const connection = connectionOf(entry, isTunnel, endpoint, decision);
  if (isTunnel && connection === undefined && decision === "allowed" && isAnsweredBySquid(entry)) {
    return skipped("a TLS handshake whose tunnel or requests have lines of their own");
  }

  return makeRecord({
    type: !isTunnel ? "request" : decision === "failed" && entry.error === CLIENT_BROKE_OFF ? "rejected_handshake" : "tunnel",
    layer: "proxy",
    timeMs: startMs,
    durationMs: entry.durationMs,
    client: entry.client,
    host: endpoint.host,
    port: endpoint.port,
    destIp: wentDirect(entry.hierarchy) ? addressOrNull(entry.nextHop) : null,
    method: entry.method === "NONE" ? null : entry.method,
    url: isTunnel ? null : endpoint.host.includes(":") ? withPlainBrackets(target) : target,
    mayStripQuery: !entry.isTargetWhole,
    decision,
    status: decision === "allowed" && isReplyDenied(entry) ? entry.upstreamStatus : entry.status,
    bytesSent: entry.bytesSent,
    bytesReceived: entry.bytesReceived,
    user: entry.user,
    headerRun: entry.headerRun,
    truncated: entry.truncated || undefined,
    connection,
  });
}

/** The path alone proves nothing: a client could put it on any URL. */
function isOwnPage(entry: SquidEntry, target: string): boolean {
  return entry.hierarchy === "HIER_NONE" && entry.status === 200 && /^\w+:\/\/[^/]+\/squid-internal-/.test(target);
}

function isAnsweredBySquid({ result }: SquidEntry): boolean {
  return result !== null && (result.startsWith("NONE") || result.startsWith("TAG_NONE"));
}

function isReplyDenied({ result }: SquidEntry): boolean {
  return result?.includes("DENIED_REPLY") === true;
}

/** Otherwise the next hop is a parent proxy, and no destination. */
function wentDirect(hierarchy: string | null): boolean {
  return hierarchy === null || hierarchy.endsWith("DIRECT") || hierarchy.endsWith("ORIGINAL_DST");
}

function withPlainBrackets(url: string): string {
  return url.replace(/^([^/]*\/\/)%5B([^/]*?)%5D/i, "$1[$2]");
}

/** Says whether the request reached the site, whatever became of the answer. */
function decisionOf(entry: SquidEntry, isTunnel: boolean): Decision {
  const { status, error, result } = entry;
  const dialledNobody = entry.hierarchy?.endsWith("NONE") === true && !result?.includes("HIT");
  if (isReplyDenied(entry)) return dialledNobody ? "denied" : "allowed";
  if (result?.includes("DENIED") || error?.includes("DENIED") || entry.bumpMode === "terminate") return "denied";
  // A URL filter sent the client elsewhere.
  if (result?.includes("REDIRECT") && (dialledNobody || entry.hierarchy === null)) return "denied";
  if (isAnsweredBySquid(entry)) {
    if (status === null || status >= 400) return status === 403 ? "denied" : "failed";
    if (error === CLIENT_BROKE_OFF || error === NOT_TLS) return "failed";
    // Squid says 200 to a handshake. To a request, it gives a content filter's page.
    return !isTunnel && dialledNobody ? "denied" : "allowed";
  }
  if (status !== null && status < 400) return "allowed";
  if (status === 403 && (dialledNobody || (result === null && isTunnel))) return "denied";
  if (!isTunnel && !dialledNobody && LOST_ANSWER.test(error ?? "")) return "allowed";
  if (error || dialledNobody) return "failed";
  // A spliced tunnel that carried data can still log status 500.
  if (isTunnel) return status === null || (status === 500 && entry.bytesReceived !== 0) ? "allowed" : "failed";
  // Squid answers 503 when it cannot connect. Only %err_code tells that from an origin's own 503.
  return status === 503 && error === undefined ? "failed" : "allowed";
}

/** With ssl_bump, Squid logs a line for the handshake beside the tunnel or the requests inside it. */
function connectionOf(entry: SquidEntry, isTunnel: boolean, endpoint: Endpoint, decision: Decision): ConnectionPart | undefined {
  const role = isTunnel ? "opening" : "request";
  const isLateDenial = decision === "denied" && (isTunnel ? entry.status === 200 : isAnsweredBySquid(entry));
  if (isLateDenial) {
    const key = `squid denial ${entry.client} ${entry.clientPort} ${endpoint.host} ${endpoint.port}`;
    return { key, role, gapMs: HANDSHAKE_GAP_MS };
  }
  if (entry.clientPort === null || entry.bumpMode === null || entry.bumpMode === "none") return undefined;
  return { key: `squid ${entry.client} ${entry.clientPort}`, role, gapMs: HANDSHAKE_GAP_MS };
}
