import { normaliseHost } from "../../../lib/destination/destination";
import type { Decision } from "../../../lib/event/event";
import type { ParserOptions } from "../format";
import { absoluteUrl, addressOrNull, type Endpoint, endpointOfUrl, splitAuthority } from "../shared/endpoint";
import { BAD_TIME, INBOUND, type ParseResult, skipped } from "../shared/parse-result";
import { makeRecord } from "../shared/record";

/** One access log record, from text or JSON. Sizes are seen from the sandbox, which is the reverse of Envoy's own view. */
export interface EnvoyEntry {
  startMs: number | null;
  durationMs: number | null;
  method: string | null;
  path: string | null;
  status: number | null;
  flags: string | null;
  details: string;
  bytesSent: number | null;
  bytesReceived: number | null;
  forwardedFor: string | null;
  authority: string | null;
  /** `undefined` where the format leaves it out. */
  upstreamHost: string | null | undefined;
  upstreamLocal: string | null;
  cluster: string | null;
  downstreamLocal: string | null;
  downstreamRemote: string | null;
  sni: string | null;
  route: string | null;
  headerRun: string | null;
}

const DENIAL_FLAGS = new Set(["UAEX", "RL"]);
const FAILURE_FLAGS = new Set(["UF", "UH", "UT", "DF", "NR", "NC", "UO", "URX", "UC", "UR", "LR", "UPE", "DPE", "FI"]);

/** The upstream timed out, hung up or spoke nonsense. */
const LOST_ANSWER_FLAGS = new Set(["UT", "UC", "UR", "UPE"]);

const FROM_CACHE = "RFCF";
const REFUSALS = new Set([401, 403, 405, 407, 429, 451]);

/** `ingresses` collects the sockets on which this log's gateway has received visitors. */
export function outcomeOf(entry: EnvoyEntry, options: ParserOptions, ingresses: Set<string | null>): ParseResult {
  if (entry.startMs === null) return BAD_TIME;

  const upstream = socketOf(entry.upstreamHost);
  // A sidecar's local address is the one that the client dialled.
  const dialled = upstream ?? socketOf(entry.downstreamLocal);
  // Inside the mesh, the SNI holds a route and no host.
  const sni = entry.sni?.startsWith("outbound_") ? null : entry.sni;
  const named = entry.authority === null ? endpointOfUrl(entry.path ?? "") : splitAuthority(entry.authority);
  const host = named?.host ?? sni ?? dialled?.host ?? upstreamName(entry.upstreamHost);
  const isInternal = (name: string) => options.isInternal(normaliseHost(name));
  if (isInbound(entry, isInternal, ingresses)) return INBOUND;
  if (host === null) return skipped("a connection that named no destination");
  const client = clientOf(entry);
  if (client !== null && !isInternal(client) && isInternal(host)) return INBOUND;

  const isRequest = entry.method !== null && entry.method !== "CONNECT";
  const scheme = sni !== null || (named?.port ?? dialled?.port) === 443 ? "https" : "http";
  const port = named?.port ?? (named && isRequest ? (scheme === "https" ? 443 : 80) : (dialled?.port ?? null));
  return makeRecord({
    type: isRequest ? "request" : "tunnel",
    layer: "proxy",
    timeMs: entry.startMs,
    durationMs: entry.durationMs,
    client,
    host,
    port,
    destIp: (isRequest ? upstream : dialled)?.host,
    method: entry.method,
    url: isRequest && entry.path !== null ? absoluteUrl(scheme, { host, port }, entry.path) : null,
    decision: decisionOf(entry),
    status: entry.status,
    bytesSent: entry.bytesSent,
    bytesReceived: entry.bytesReceived,
    headerRun: entry.headerRun,
  });
}

/**
 * Istio's clusters are named from the proxy's own view: a waypoint calls outside services `inbound-vip`, and an ingress gateway calls
 * its backends `outbound`. So the addresses decide.
 */
function isInbound(entry: EnvoyEntry, isInternal: (host: string) => boolean, ingresses: Set<string | null>): boolean {
  const [direction = "", , , service] = entry.cluster?.split("|") ?? [];
  const [upstream, upstreamLocal, local, remote] = [
    entry.upstreamHost,
    entry.upstreamLocal,
    entry.downstreamLocal,
    entry.downstreamRemote,
  ].map((socket) => socketOf(socket)?.host);
  const isOutside = (host: string | undefined) => Boolean(host && !isInternal(host));
  if (direction === "inbound-vip") return !isOutside(upstream) && !isOutside(service);
  if (/^inbound/i.test(direction)) return true;
  // A sidecar's local address is the outside one that its client dialled, so a forged X-Forwarded-For hides nothing.
  if (isOutside(upstream) || isOutside(service) || local === undefined || isOutside(local)) return false;
  if (isOutside(remote)) return true;
  // Behind a load balancer, only X-Forwarded-For has the visitor. A gateway answers on the address from which it calls.
  const forwardedFor = entry.forwardedFor?.split(",").map((address) => socketOf(address.trim())?.host) ?? [];
  if (!forwardedFor.some(isOutside)) return false;
  if (service && local === upstreamLocal) ingresses.add(entry.downstreamLocal);
  // A visitor that it turned away, or could not serve, has no such call.
  return ingresses.has(entry.downstreamLocal) || (Boolean(service) && upstreamLocal === undefined);
}

function socketOf(text: string | null = null): Endpoint | null {
  const endpoint = text === null ? null : splitAuthority(text.replace(/^tcp:\/\//, ""));
  return addressOrNull(endpoint?.host) === null ? null : endpoint;
}

function upstreamName(text: string | null = null): string | null {
  return /^(?:tcp:\/\/)?([\w.-]+):\d+$/.exec(text ?? "")?.[1] ?? null;
}

/** Of the forwarded-for list, only the last entry can be Envoy's own. */
function clientOf({ downstreamRemote, forwardedFor }: EnvoyEntry): string | null {
  return (socketOf(downstreamRemote) ?? socketOf(forwardedFor?.split(",").at(-1)?.trim() ?? null))?.host ?? null;
}

/** Says whether the request reached the site. */
function decisionOf({ flags, details, cluster, route, status, upstreamHost }: EnvoyEntry): Decision {
  const flagList = flags?.split(",") ?? [];
  const isBlocked = cluster?.startsWith("BlackHoleCluster") || route === "block_all";
  if (isBlocked || /rbac_access_denied|ext_authz_denied|direct_response/.test(details)) return "denied";
  if (flagList.some((flag) => DENIAL_FLAGS.has(flag))) return "denied";
  if (upstreamHost && !flagList.includes("UF") && flagList.some((flag) => LOST_ANSWER_FLAGS.has(flag))) return "allowed";
  // A reset after a good response began does not undo the request.
  const wasAnswered = status !== null && status < 400;
  if (!wasAnswered && flagList.some((flag) => FAILURE_FLAGS.has(flag))) return "failed";
  const isOwnAnswer = upstreamHost === null && !details.includes("via_upstream") && !flagList.includes(FROM_CACHE);
  if (!isOwnAnswer) return "allowed";
  if (status === null) return flags === null ? "allowed" : "failed";
  return REFUSALS.has(status) || (status >= 300 && status < 400) ? "denied" : wasAnswered ? "allowed" : "failed";
}
