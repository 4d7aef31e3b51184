import { parseTimestamp } from "../shared/timestamp";
import { countOf, statusOf, textOf } from "../shared/values";
import type { EnvoyEntry } from "./entry";

// Istio's versions insert different columns after the flags, and the user agent may hold quotes,
// so the line is read from both ends.
const START = /^\[(\d{4}-[^\]]{15,35})\] "(\S+) (\S+) [^\s"]+" (\d{1,3}|-) (\S+)/;
const COUNTERS = / (\d+) (\d+) (\d+|-) (?:\d+|-|"-") "([^"]{0,2000})" "/;
const END = /^" "([^"]*)" "(-|[^"\s:/@]*[:/@][^"\s]*)"([^"]*)$/;

export function readTextEntry(line: string): EnvoyEntry | null {
  const start = START.exec(line);
  if (!start) return null;
  const rest = line.slice(start[0].length);
  const counters = COUNTERS.exec(rest);
  const end = END.exec(rest.slice(rest.lastIndexOf('" "', rest.lastIndexOf('" "') - 1)));
  if (!counters || !end) return null;

  const [, time, method, path, status, flags] = start;
  const [, bytesFromClient, bytesToClient, duration, forwardedFor] = counters;
  const [, authority, upstreamHost, istioColumns = ""] = end;
  const [cluster, upstreamLocal, downstreamLocal, downstreamRemote, sni, route] = istioColumns.trim().split(/\s+/);
  return {
    startMs: parseTimestamp(time),
    durationMs: countOf(duration),
    method: textOf(method),
    path: textOf(path),
    status: statusOf(status),
    flags: textOf(flags),
    details: rest.slice(0, counters.index),
    bytesSent: countOf(bytesFromClient),
    bytesReceived: countOf(bytesToClient),
    forwardedFor: textOf(forwardedFor),
    authority: textOf(authority),
    upstreamHost: textOf(upstreamHost),
    upstreamLocal: textOf(upstreamLocal),
    cluster: textOf(cluster),
    downstreamLocal: textOf(downstreamLocal),
    downstreamRemote: textOf(downstreamRemote),
    sni: textOf(sni),
    route: textOf(route),
    headerRun: null,
  };
}
