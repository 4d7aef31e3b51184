import type { EventReader } from "../../lib/store/event-store";
import { DAY_MS, dayOf } from "../../lib/time/periods";
import type { Alert } from "../../lib/triage/alert-record";
import type { AlertTraffic } from "../../lib/triage/escalation";

/** The traffic behind each alert about a domain, by alert id. It takes two questions however many alerts there are. */
export async function trafficOf(store: EventReader, alerts: readonly Alert[]): Promise<Map<string, AlertTraffic>> {
  const byDomain = new Map(
    alerts
      .filter(({ subject }) => subject.type === "domain")
      .map((alert) => {
        const traffic = { peakRuns: 0, peakSharingRuns: 0, writes: 0 };
        return [alert.subject.name, { alert, fromMs: dayOf(alert.sinceMs) * DAY_MS, traffic }];
      }),
  );
  const tracked = [...byDomain.values()];
  const daily = async (chosen: typeof tracked, shared?: true) => {
    if (chosen.length === 0) return [];
    const domains = chosen.map(({ alert }) => alert.subject.name);
    const fromMs = chosen.reduce((earliest, item) => Math.min(earliest, item.fromMs), Number.POSITIVE_INFINITY);
    const filter = { domains, fromMs, shared };
    const rows = await store.aggregate({ filter, by: ["destination", "dayMs"], measures: ["actors", "writes"] });
    return rows.flatMap((row) => {
      const item = byDomain.get(row.destination);
      return item && row.dayMs >= item.fromMs ? [{ ...row, traffic: item.traffic }] : [];
    });
  };

  for (const { traffic, actors, writes } of await daily(tracked)) {
    traffic.peakRuns = Math.max(traffic.peakRuns, actors);
    traffic.writes += writes;
  }
  const channels = tracked.filter(({ alert }) => alert.signals.some(({ kind }) => kind === "shared_channel"));
  for (const { traffic, actors } of await daily(channels, true))
    traffic.peakSharingRuns = Math.max(traffic.peakSharingRuns, actors);
  return new Map(tracked.map(({ alert, traffic }) => [alert.id, traffic]));
}
