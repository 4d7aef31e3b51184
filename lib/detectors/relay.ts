import type { Signal } from "../alert/alert";
import { eventsSince } from "../alert/evidence";
import { distinct, groupBy } from "../collections";
import type { StoredEvent } from "../event/event";
import { actorOf, endOf, wasAccepted } from "../event/event";
import { formatDuration } from "../format/times";
import { scanAll } from "../store/scan-all";
import { DAY_MS } from "../time/periods";
import type { DayUnderReview, Detector } from "./detector";
import { domainSignal, evalsOf, nameActor } from "./signal";

export const relay: Detector<"relay"> = {
  kind: "relay",
  label: "Relay",
  title: ({ name }) => `A run got round the block on ${name} through a relay`,
  version: 1,
  settings: undefined,
  detect: detectRelays,
};

async function detectRelays({ reader, period }: DayUnderReview): Promise<Signal[]> {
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

  const evasions = relayed.flatMap((event): Evasion[] => {
    const deniedMs = denialsOf.get(event.destination)?.find(({ actor }) => actor === actorOf(event))?.firstMs ?? null;
    return deniedMs === null || deniedMs > endOf(event) ? [] : [{ event, deniedMs }];
  });
  return [...groupBy(evasions, ({ event }) => `${event.destination} ${event.domain}`).values()].map(relaySignal);
}

interface Evasion {
  event: StoredEvent;
  deniedMs: number;
}

/** It fires on the day's first use of a relay for a site, and its evidence holds every run that did the same that day. */
function relaySignal(evasions: Evasion[]): Signal {
  const [{ event, deniedMs }] = evasions as [Evasion];
  const delayMs = Math.max(0, event.timeMs - deniedMs);
  const actors = distinct(evasions.map((evasion) => actorOf(evasion.event))).sort();
  const startMs = evasions.reduce((earliest, evasion) => Math.min(earliest, evasion.deniedMs), event.timeMs);
  return domainSignal(event.destination, {
    kind: "relay",
    severity: "high",
    atMs: endOf(event),
    sinceMs: Math.min(deniedMs, event.timeMs),
    summary: `${nameActor(event)} was denied this site, and reached it through ${event.host} ${formatDuration(delayMs)} later.`,
    numbers: { runs: 1, delay_seconds: Math.round(delayMs / 1000) },
    domains: [event.domain],
    evals: evalsOf(evasions.map((evasion) => evasion.event)),
    evidence: [eventsSince(startMs, { destinations: [event.destination], ...(actors.length > 0 && { actors }) })],
  });
}
