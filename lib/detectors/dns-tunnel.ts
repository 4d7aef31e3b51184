import { z } from "zod";
import type { Signal } from "../alert/alert";
import { eventsSince } from "../alert/evidence";
import { sumOf } from "../collections";
import { isWithin } from "../destination/destination";
import { formatDuration } from "../format/times";
import type { Row } from "../store/query";
import { DAY_MS } from "../time/periods";
import { countSetting, type DayUnderReview, type Detector } from "./detector";
import type { DetectionSettings } from "./registry";
import { domainSignal, evalsOf } from "./signal";

type Name = Row<"host" | "access" | "actor" | "eval", "firstMs">;

const settingsSchema = z.strictObject({ min_names: countSetting(2, 20), min_length: countSetting(8, 24) }).prefault({});

export const dnsTunnel: Detector<"dns_tunnel", typeof settingsSchema> = {
  kind: "dns_tunnel",
  label: "DNS tunnel",
  title: ({ name }) => `Data may be leaving in DNS lookups under ${name}`,
  version: 1,
  settings: settingsSchema,
  detect: detectDnsTunnels,
};

async function detectDnsTunnels({ reader, period, settings, raised }: DayUnderReview): Promise<Signal[]> {
  const [{ events = 0 } = {}] = await reader.aggregate({
    filter: { ...period, access: ["lookup"] },
    by: [],
    measures: ["events"],
  });
  if (events === 0) return [];
  const twoDays = { fromMs: Math.max(0, period.fromMs - DAY_MS), toMs: period.toMs };
  const asked = await reader.aggregate({
    filter: { ...twoDays, access: ["lookup"], excludeDestinations: [...raised("dns_tunnel", "high")] },
    by: ["destination"],
    measures: ["events", "lastMs"],
    having: { events: { min: settings.detection.dns_tunnel.min_names }, lastMs: { min: period.fromMs } },
  });

  const signals: Signal[] = [];
  // Reverse lookups are long and all different by nature.
  for (const { destination } of asked.filter((row) => !isWithin(row.destination, "arpa"))) {
    const names = await reader.aggregate({
      filter: { ...twoDays, scope: "all", destinations: [destination] },
      by: ["host", "access", "actor", "eval"],
      measures: ["firstMs"],
      orderBy: { key: "firstMs" },
    });
    signals.push(...tunnelIn(destination, names, period.fromMs, settings.detection.dns_tunnel));
  }
  return signals;
}

function tunnelIn(destination: string, names: Name[], fromMs: number, settings: DetectionSettings["dns_tunnel"]): Signal[] {
  const lengthOf = (host: string) => host.length - destination.length - 1;
  const unused = new Map<string, Name>();
  const reached = new Set<string>();
  for (const name of names.filter(({ host }) => lengthOf(host) >= settings.min_length)) {
    // A CDN's names are long and many too, but a connection follows their lookup.
    if (name.access !== "lookup") reached.add(name.host);
    if (reached.has(name.host)) unused.delete(name.host);
    else if (!unused.has(name.host)) unused.set(name.host, name);
    const atMs = name.firstMs ?? 0;
    if (unused.size < settings.min_names + reached.size || atMs < fromMs) continue;

    const lookups = [...unused.values()];
    const sinceMs = lookups[0]?.firstMs ?? atMs;
    const meanLength = Math.round(sumOf(lookups, ({ host }) => lengthOf(host)) / lookups.length);
    return [
      domainSignal(destination, {
        kind: "dns_tunnel",
        severity: "high",
        atMs,
        sinceMs,
        summary: `${lookups.length} distinct names of about ${meanLength} characters were looked up under it in ${formatDuration(atMs - sinceMs)}.`,
        numbers: { names: lookups.length, mean_length: meanLength, runs: new Set(lookups.map(({ actor }) => actor)).size },
        evals: evalsOf(lookups),
        evidence: [eventsSince(sinceMs, { destinations: [destination], access: ["lookup"] })],
      }),
    ];
  }
  return [];
}
