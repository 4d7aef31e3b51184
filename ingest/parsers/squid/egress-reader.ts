import { parseTimestamp } from "../shared/timestamp";
import { countOf, percentDecoded, statusOf, textOf } from "../shared/values";
import type { EntryReader } from "./squid-parser";

/** Reads the recommended format: `key=value` words in any order. The first of each key counts. */
export const readEgressEntry: EntryReader = (line, mayBeCut) => {
  if (!line.startsWith("ts=")) return null;
  const values = new Map<string, string | null>();
  for (const word of line.split(" ")) {
    const equals = word.indexOf("=");
    const key = word.slice(0, equals);
    if (equals > 0 && !values.has(key)) values.set(key, textOf(word.slice(equals + 1)));
  }
  if (!values.has("url") || !values.has("result")) return null;

  const value = (key: string) => values.get(key) ?? null;
  const decoded = (key: string) => textOf(percentDecoded(value(key) ?? ""));
  const endMs = parseTimestamp(value("ts"));
  const durationMs = countOf(value("dur"));
  return {
    startMs: endMs === null ? null : endMs - (durationMs ?? 0),
    durationMs,
    client: value("src"),
    clientPort: value("sport"),
    user: decoded("user"),
    headerRun: decoded("run"),
    method: value("method"),
    target: value("url"),
    isTargetWhole: true,
    status: statusOf(value("status")),
    upstreamStatus: statusOf(value("up_status")),
    result: value("result"),
    hierarchy: value("hier"),
    nextHop: value("dst"),
    bytesSent: countOf(value("bytes_out")),
    bytesReceived: countOf(value("bytes_in")),
    bumpMode: value("bump"),
    error: values.get("err"),
    truncated: mayBeCut,
  };
};
