import { type AlertToCount, type EvidenceSums, sumEvidence } from "../../db/alerts/evidence-days";
import type { StoredResource } from "../../db/channels/shared-resources";
import type { Workspace } from "../../db/workspace";
import { channelsIn, decisiveSignals, type EvidenceTotals, type Reach } from "../../lib/alert/evidence";
import { channelOf } from "../../lib/channel/channel-name";
import { distinct, groupBy } from "../../lib/collections";
import { evalsOf } from "../../lib/detectors/signal";
import { NO_USAGE } from "../../lib/export/usage-columns";
import { dayOf } from "../../lib/time/periods";
import { commonResources } from "../../lib/triage/suppression";
import type { Counting } from "./count-evidence-day";

const NO_SUMS: EvidenceSums = { ...NO_USAGE, actors: 0, runs: 0, peakActors: 0, contaminated: 0, readsWithoutRun: 0, evals: [] };

/** Adds to each alert its totals, and how far each of its signals has come to reach. Its days must be counted. */
export async function sumUp<Alert extends AlertToCount & Counting>(
  { db, store }: Workspace,
  alerts: readonly Alert[],
  pruned: ReadonlySet<number>,
) {
  const sums = sumEvidence(
    db,
    alerts.map(({ id }) => id),
  );
  const opaque = await store.aggregate({
    filter: { scope: "with_internal", destinations: distinct(alerts.flatMap(({ evidence }) => evidence.destinations)) },
    by: ["destination"],
    measures: ["opaque"],
    having: { opaque: { min: 1 } },
  });
  const partlyUnseen = new Set(opaque.map(({ destination }) => destination));

  return alerts.map((alert) => {
    const { readsWithoutRun, evals, ...figures } = sums.get(alert.id) ?? NO_SUMS;
    const byChannel = groupBy(alert.evidence.resources, ({ resource }) => channelOf(resource));
    const channelOfSignal = ({ evidence }: AlertToCount["signals"][number]) =>
      channelsIn(evidence).flatMap((name) => byChannel.get(name) ?? []);

    // Only evidence that was pruned before it could be counted starts later than its signal says.
    const isPartial = decisiveSignals(alert.signals).some((signal) => {
      const starts =
        channelsIn(signal.evidence).length > 0 ? channelOfSignal(signal).map(({ sinceMs }) => sinceMs) : [figures.firstMs];
      return (
        pruned.has(dayOf(signal.sinceMs)) &&
        !starts.some((startMs) => startMs !== null && dayOf(startMs) <= dayOf(signal.sinceMs))
      );
    });
    const isUnseen = readsWithoutRun > 0 || alert.evidence.destinations.some((name) => partlyUnseen.has(name));
    const isAboutEvents = alert.signals.some(({ evidence }) => evidence.length > 0);
    const totals: EvidenceTotals | null = isAboutEvents
      ? { ...figures, isPartial, mayHideReaders: figures.writes > 0 && isUnseen }
      : null;

    // Another signal's evals may be among an alert's, which errs on the side of the inbox.
    const reaches = decisiveSignals(alert.signals).flatMap((signal) => {
      const resources = channelOfSignal(signal);
      if (resources.length > 0) return [{ rowId: signal.rowId, reach: reachOf(resources) }];
      return evals.length > 0 ? [{ rowId: signal.rowId, reach: { evals: known(evals), resources: signal.resources } }] : [];
    });
    return { ...alert, totals, reaches };
  });
}

const known = (evals: readonly (string | null)[]) => evalsOf(evals.map((name) => ({ eval: name })));

function reachOf(resources: readonly StoredResource[]): Reach {
  return {
    evals: known(resources.flatMap(({ evals }) => evals)),
    resources: commonResources(resources.map(({ resource }) => resource)),
  };
}
