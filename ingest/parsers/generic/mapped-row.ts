import { DECISIONS, type Decision, LAYERS, type Layer } from "../../../lib/event/event";
import { EVENT_FIELDS, type EventField } from "../../../lib/event/event-fields";
import type { LogRecord } from "../../../lib/event/log-record";
import type { Mapping } from "../../../lib/event/mapping-settings";
import type { ParserOptions } from "../format";
import { addressOrNull, endpointOfUrl, portOf, splitAuthority } from "../shared/endpoint";
import { BAD_COUNT, BAD_TIME, BAD_URL, type ParseResult, rejected, skipped } from "../shared/parse-result";
import { makeRecord } from "../shared/record";
import { columnKey } from "../shared/table";
import { countOf, statusOf } from "../shared/values";
import { parseWrittenTime } from "../shared/written-time";

/** A record's value under one of the log's own names. `undefined` means that it has no such column or key. */
export type Row = (name: string) => string | null | undefined;

const OWN_SHAPE: Mapping = {
  fields: Object.fromEntries(EVENT_FIELDS.map((field) => [field, field])),
  when: {},
  defaults: {},
  decisions: {},
};
const UNSET = /^(?:|-|null|none|n\/?a|#n\/a|nan|not logged)$/i;
const GROUPED_DIGITS = /^\d{1,3}(?:[,.'’\s]\d{3})+$/;

/** The configured mappings that a record has the fields for, and then the shape of our own export. */
export function mappingsFor(row: Row, options: ParserOptions): Mapping[] {
  const has = (name: string | undefined) => name !== undefined && row(name) !== undefined;
  const configured = options.settings.mappings.filter(
    ({ fields, when }) =>
      has(fields.time) && ([fields.url, fields.host, fields.dest_ip].some(has) || Object.keys(when).some(has)),
  );
  if (configured.length > 0) return configured;
  // A time and a host alone would match the log of any program.
  const namesDestination = has("url") || has("dest_ip") || (has("host") && OWN_COMPANIONS.some(has));
  return has("time") && namesDestination ? [OWN_SHAPE] : [];
}

const OWN_COMPANIONS = ["run", "client", "port", "method", "access", "decision", "bytes_sent", "bytes_received"];

/** Tells the log's names that some mappings have no use for. A nested object counts as used if any of its values is. */
export function unusedNames(names: readonly string[], mappings: readonly Mapping[]): string[] {
  const paths = mappings.flatMap(({ fields, when }) => [...Object.values(fields), ...Object.keys(when)]);
  const used = new Set(paths.flatMap((path) => [path, path.split(".")[0] ?? ""]).map(columnKey));
  return names.filter((name) => !used.has(columnKey(name)));
}

export function readMappedRow(row: Row, candidates: Mapping[], options: ParserOptions): ParseResult {
  if (candidates.length === 0) return rejected("the record lacks the time or the destination");
  const mapping = candidates.find(({ when }) => Object.entries(when).every(([name, value]) => row(name) === value));
  if (mapping === undefined) return skipped("a record that the mapping's `when` leaves out");
  const value = (field: EventField) => {
    const name = mapping.fields[field];
    const text = name === undefined ? null : row(name);
    return text && !UNSET.test(text) ? text : (mapping.defaults[field] ?? null);
  };

  const timeMs = parseWrittenTime(value("time") ?? "", options.zone);
  if (timeMs === "ambiguous") return rejected("the date could be day/month or month/day: write it as 2026-04-03");
  if (timeMs === null) return BAD_TIME;
  const [bytesSent, bytesReceived] = [value("bytes_sent"), value("bytes_received")].map(wholeNumber);
  if (bytesSent === undefined || bytesReceived === undefined) return BAD_COUNT;
  const decision = decisionOf(value("decision"), mapping);
  if (decision === undefined)
    return rejected("the decision is not allowed, denied or failed, nor listed in the mapping's `decisions`");

  const method = value("method")?.toUpperCase() ?? null;
  if (method !== null && !/^[A-Z_-]+$/.test(method)) return rejected("the method is not a word such as GET");
  const [status, port] = [value("status"), value("port")].map(wholeNumber);
  if (status === undefined || port === undefined) return rejected("the status or the port is not a number");
  const target = value("url");
  const url = method === "CONNECT" ? null : target;
  const destIp = addressOrNull(value("dest_ip"));
  const endpoint = url === null ? splitAuthority(value("host") ?? target ?? destIp ?? "") : endpointOfUrl(url);
  if (!endpoint?.host) return url === null ? rejected("the record has no URL and no host") : BAD_URL;

  const layer = LAYERS.find((name) => name === value("layer")?.toLowerCase()) ?? "client";
  const run = value("run");
  const durationMs = countOf(value("duration_ms")) ?? wholeNumber(value("duration_ms"));
  const isLost = {
    duration_ms: durationMs === undefined,
    // Clients write 0 where there was no response, and sensors where there is no port.
    status: status && statusOf(status) === null,
    port: port && portOf(port) === null,
    dest_ip: value("dest_ip") && destIp === null,
    layer: value("layer") && value("layer")?.toLowerCase() !== layer,
  };
  for (const [field, isImpossible] of Object.entries(isLost))
    if (isImpossible) options.warn(`an impossible ${field} was left out`);
  return makeRecord({
    type: url === null ? typeWithoutUrl(value("access"), method, layer) : "request",
    layer,
    timeMs,
    durationMs,
    client: value("client"),
    host: endpoint.host,
    port: portOf(port) ?? endpoint.port,
    destIp,
    method,
    url,
    decision,
    status: statusOf(status),
    bytesSent,
    bytesReceived,
    statedRun: run === null ? undefined : { run, eval: value("eval"), task: value("task") },
  });
}

/** Since a count has no fraction, 1.234 can only be 1234. `undefined` is text that is no number. */
function wholeNumber(text: string | null): number | null | undefined {
  if (text === null) return null;
  const digits = text.replace(/[.,]0{1,2}$/, "");
  return countOf(GROUPED_DIGITS.test(digits) ? digits.replace(/\D/g, "") : digits.replace(",", ".")) ?? undefined;
}

function decisionOf(word: string | null, { decisions }: Mapping): Decision | undefined {
  if (word === null) return "allowed";
  const isWord = (candidate: string) => candidate.toLowerCase() === word.toLowerCase();
  return DECISIONS.find((decision) => decisions[decision]?.some(isWord)) ?? DECISIONS.find(isWord);
}

function typeWithoutUrl(access: string | null, method: string | null, layer: Layer): LogRecord["type"] {
  if (access?.toLowerCase() === "lookup") return "lookup";
  if (method !== null) return method === "CONNECT" ? "tunnel" : "request";
  return layer === "proxy" ? "tunnel" : "flow";
}
