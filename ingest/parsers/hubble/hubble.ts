import type { ConnectionRole, Decision } from "../../../lib/event/event";
import type { LogRecord } from "../../../lib/event/log-record";
import { addressOrNull, type Endpoint, portOf } from "../shared/endpoint";
import { isObject, type JsonObject, jsonFormat, listOf, objectOf } from "../shared/json";
import { requestFields } from "../shared/observed-request";
import { BAD_TIME, INBOUND, type ParseResult, rejected, skipped } from "../shared/parse-result";
import { makeRecord } from "../shared/record";
import { parseTimestamp } from "../shared/timestamp";
import { statusOf, textOf } from "../shared/values";

/** Cilium reports a busy connection every few seconds, and a dropped SYN is retried for about two minutes. */
const JOIN_GAP_MS = 120_000;
const NOT_FLOWS = ["node_status", "agent_event", "debug_event"];
/** Drop reasons by number, for versions that do not spell them: POLICY_DENIED and POLICY_DENY. */
const POLICY_DROP_CODES = new Set([133, 181]);

function flowOf(line: JsonObject): JsonObject | null {
  const flow = isObject(line.flow) ? line.flow : line;
  const hasVerdict = typeof flow.verdict === "string" && ("source" in flow || "l4" in flow || "Type" in flow);
  return isObject(flow.IP) || hasVerdict ? flow : null;
}

function readLine(line: JsonObject): ParseResult {
  if ("lost_events" in line) return { type: "loss", timeMs: parseTimestamp(line.time) };
  if (NOT_FLOWS.some((key) => key in line)) return null;
  const flow = flowOf(line);
  if (flow === null) return rejected("not a Hubble flow");
  const timeMs = parseTimestamp(flow.time ?? line.time);
  if (timeMs === null) return BAD_TIME;
  if (flow.traffic_direction === "INGRESS") return INBOUND;
  if (flow.Type === "SOCK") return skipped("a socket event, which precedes the connection's own");

  const l7 = objectOf(flow.l7);
  const [protocol = "", transport] = Object.entries(objectOf(flow.l4))[0] ?? [];
  const isReply = (flow.is_reply ?? flow.reply ?? isHandshakeReply(objectOf(transport))) === true || l7.type === "RESPONSE";
  const [clientSide, serverSide] = isReply ? ["destination", "source"] : ["source", "destination"];
  const address = (side: string) => addressOrNull(textOf(objectOf(flow.IP)[side]));
  const port = (side: string) => portOf(objectOf(transport)[`${side}_port`]);
  const name = textOf(listOf(flow[`${serverSide}_names`])[0]);
  const server = { host: name ?? address(serverSide) ?? "", port: port(serverSide) };

  const { role, ...fields } = layerFields(l7, server, isReply);
  if (!fields.host) return skipped("a flow without addresses, such as ARP");
  const pod = objectOf(flow[clientSide]);
  const client = address(clientSide) ?? textOf(pod.pod_name);
  const key = `hubble ${protocol} ${client} ${port(clientSide)} ${address(serverSide) ?? fields.host} ${server.port}`;
  return makeRecord({
    type: "flow",
    layer: "network",
    timeMs,
    client,
    destIp: address(serverSide),
    decision: decisionOf(flow, isReply),
    labels: labelsOf(pod),
    connection: { key, role, gapMs: JOIN_GAP_MS },
    ...fields,
  });
}

/** Drops and some traces do not say which way they go. */
function isHandshakeReply(transport: JsonObject): boolean {
  const flags = objectOf(transport.flags);
  return flags.SYN === true && flags.ACK === true;
}

function layerFields(l7: JsonObject, server: Endpoint, isReply: boolean): Partial<LogRecord> & { role: ConnectionRole } {
  const role = isReply ? "opening" : "request";
  if (isObject(l7.dns) && textOf(l7.dns.query) !== null) {
    const answers = listOf(l7.dns.ips).flatMap((ip) => addressOrNull(textOf(ip)) ?? []);
    return {
      role,
      type: "lookup",
      host: textOf(l7.dns.query),
      port: server.port,
      answers: answers.length > 0 ? answers : undefined,
    };
  }
  if (isObject(l7.http)) {
    const method = textOf(l7.http.method);
    const url = textOf(l7.http.url);
    const target = method === "CONNECT" ? (url?.replace(/^\w*:?\/\/|\/$/g, "") ?? null) : url;
    return { role, ...requestFields({ method, hostHeader: null, target, server }), status: statusOf(l7.http.code) };
  }
  return { role: "opening", ...server };
}

/** AUDIT marks traffic that a policy would deny, but that was let through. */
function decisionOf(flow: JsonObject, isReply: boolean): Decision {
  // Only the loss of a reply says nothing about what was sent.
  if (isReply) return "allowed";
  const verdict = textOf(flow.verdict)?.toUpperCase();
  if (verdict !== "DROPPED") return verdict === "ERROR" ? "failed" : "allowed";
  const description = textOf(flow.drop_reason_desc);
  if (description !== null) return /POLICY|AUTH_REQUIRED/i.test(description) ? "denied" : "failed";
  return typeof flow.drop_reason !== "number" || POLICY_DROP_CODES.has(flow.drop_reason) ? "denied" : "failed";
}

function labelsOf(pod: JsonObject): Record<string, string> {
  const labels: Record<string, string> = {};
  for (const label of listOf(pod.labels)) {
    const [, key, value] = /^(?:k8s:)?([^=]+)=(.*)$/.exec(textOf(label) ?? "") ?? [];
    if (key !== undefined && value !== undefined) labels[key] = value;
  }
  // No label names the pod itself, so it gets one that `runs.pod_label` can choose.
  if (typeof pod.pod_name === "string") labels.pod_name ??= pod.pod_name;
  return labels;
}

export const hubble = jsonFormat({
  name: "hubble",
  family: "hubble",
  layer: "network",
  recognises: (line) => flowOf(line) !== null || "lost_events" in line,
  createReader: () => readLine,
});
