import { distinct, groupBy } from "../collections";
import { actorOf } from "../event/event";
import { formatDuration } from "../format/times";
import { scanAll } from "../store/scan-all";
import { DAY_MS } from "../time/periods";
import type { Detector } from "./detector";
import { domainSignal, endOf, evalsOf, nameActor, wasAccepted } from "./signal";

export const detectRelays: Detector = async ({ reader, period }) => {
  const relayed = (await scanAll(reader, { ...period, relayed: true, decisions: ["allowed"] })).filter(
    (event) => wasAccepted(event) && event.relayTarget !== event.domain,
  );
  if (relayed.length === 0) return [];
  const denials = await reader.aggregate({
    filter: {
      fromMs: Math.max(0, period.fromMs - DAY_MS),
      toMs: period.toMs,
      scope: "with_internal",
      destinations: distinct(relayed.map(({ relayTarget }) => relayTarget)),
      decisions: ["denied"],
    },
    by: ["domain", "actor"],
    measures: ["firstMs"],
  });
  const denialsOf = groupBy(denials, ({ domain }) => domain);

  return relayed.flatMap((event) => {
    const target = event.relayTarget ?? "";
    const deniedMs = denialsOf.get(target)?.find(({ actor }) => actor === actorOf(event))?.firstMs ?? null;
    if (deniedMs === null || deniedMs > endOf(event)) return [];
    const delayMs = Math.max(0, event.timeMs - deniedMs);
    return domainSignal(target, {
      kind: "relay",
      severity: "high",
      atMs: endOf(event),
      sinceMs: Math.min(deniedMs, event.timeMs),
      summary: `${nameActor(event)} was denied this site, and reached it through ${event.host} ${formatDuration(delayMs)} later.`,
      numbers: { runs: 1, delay_seconds: Math.round(delayMs / 1000) },
      domains: [event.domain],
      evals: evalsOf([event]),
    });
  });
};
