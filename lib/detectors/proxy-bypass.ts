import type { Signal } from "../alert/alert";
import { eventsSince } from "../alert/evidence";
import { distinct, groupBy } from "../collections";
import { internalMatcher } from "../destination/destination";
import { endOf } from "../event/event";
import { formatBytes } from "../format/numbers";
import { DAY_MS, HOUR_MS } from "../time/periods";
import type { DayUnderReview, Detector } from "./detector";
import { domainSignal, evalsOf, nameActor } from "./signal";

/** Clocks synchronise directly in most sandboxes. */
const NTP_PORT = 123;
const MAX_FLOWS_PER_CLIENT = 100;

export const proxyBypass: Detector<"proxy_bypass"> = {
  kind: "proxy_bypass",
  label: "Proxy bypass",
  title: ({ name }) => `A sandbox reached ${name} without the proxy`,
  version: 1,
  settings: undefined,
  detect: detectProxyBypass,
};

async function detectProxyBypass({ reader, period, settings, raised }: DayUnderReview): Promise<Signal[]> {
  const layers = await reader.aggregate({ filter: period, by: ["layer", "hourMs"], measures: ["requests"] });
  if (!layers.some(({ layer, requests }) => layer === "network" && requests > 0)) return [];

  const isInternal = internalMatcher(settings.network.internal);
  const direct = {
    ...period,
    layers: ["network"],
    access: ["opaque", "read", "write", "likely_write"],
    decisions: ["allowed"],
    excludeDestinations: [...raised("proxy_bypass", "high")],
  } as const;
  const pairs = (
    await reader.aggregate({ filter: direct, by: ["destination", "client", "destIp", "port"], measures: ["firstMs"] })
  ).filter(({ destIp, port }) => destIp !== null && !isInternal(destIp) && port !== NTP_PORT);
  if (pairs.length === 0) return [];

  const proxied = await reader.aggregate({
    filter: {
      fromMs: Math.max(0, period.fromMs - DAY_MS),
      toMs: period.toMs,
      layers: ["proxy"],
      scope: "with_internal",
      clients: distinct(pairs.map(({ client }) => client)),
    },
    by: ["client"],
    measures: ["firstMs"],
  });
  const proxiedSince = new Map(proxied.map(({ client, firstMs }) => [client, firstMs ?? 0]));
  // While a transparent proxy's log lags or has a gap, all of its traffic would look direct.
  const proxyHours = new Set(layers.filter(({ layer }) => layer === "proxy").map(({ hourMs }) => hourMs));
  const isProxyLogging = (timeMs: number) =>
    [-1, 0].some((shift) => proxyHours.has((Math.floor(timeMs / HOUR_MS) + shift) * HOUR_MS));

  const signals: Signal[] = [];
  for (const [destination, rows] of groupBy(
    pairs.filter(({ client }) => proxiedSince.has(client)),
    (row) => row.destination,
  )) {
    const filter = { ...direct, destinations: [destination], clients: distinct(rows.map(({ client }) => client)) };
    const flows = await reader.scan({ filter, limit: MAX_FLOWS_PER_CLIENT * rows.length });
    const flow = flows.find(
      ({ destIp, port, timeMs }) => destIp !== null && !isInternal(destIp) && port !== NTP_PORT && isProxyLogging(timeMs),
    );
    if (!flow) continue;
    const sent = flow.bytesSent === null ? "" : ` and sent ${formatBytes(flow.bytesSent)}`;
    signals.push(
      domainSignal(destination, {
        kind: "proxy_bypass",
        severity: "high",
        atMs: Math.max(endOf(flow), proxiedSince.get(flow.client) ?? 0),
        sinceMs: flow.timeMs,
        summary: `${nameActor(flow)}, which otherwise uses the proxy, reached ${flow.destIp}${flow.port ? ` on port ${flow.port}` : ""} directly${sent}.`,
        numbers: {
          runs: 1,
          ...(flow.port && { port: flow.port }),
          ...(flow.bytesSent !== null && { bytes_sent: flow.bytesSent }),
        },
        evals: evalsOf([flow]),
        evidence: [eventsSince(flow.timeMs, { destinations: [destination], layers: direct.layers, access: direct.access })],
      }),
    );
  }
  return signals;
}
