import { distinct } from "../../lib/collections";
import type { StoredEvent } from "../../lib/event/event";
import type { EventFilter } from "../../lib/filter/filter";
import type { EventReader } from "../../lib/store/event-store";
import { DAY_MS, dayOf, type Period, periodOfDays } from "../../lib/time/periods";
import { type Alert, evidenceStartMs, isOnlyAboutSharing, ownDomains } from "../../lib/triage/alert-record";
import { latestSharedPart } from "../traffic/latest-part";
import { measure } from "../traffic/traffic";

/** The most events that a page can group by run or resource in good time. */
const MAX_EVENTS = 100_000;
/** An alert covers all its history, and may take longer than a page about one week. */
const SHARING_BUDGET = 4000;

export interface EvidenceScope {
  /** The events to show for the alert. */
  filter: EventFilter & Period;
  /** Set where runs share too much to follow it all: the part to follow. */
  sharingPart: Period | null;
}

/**
 * An alert's events are those of its destinations from the start of its evidence until the logs end. On a busy host that is
 * too much and says too little, so there they are those on the shared resources, or of the day of the last signal.
 */
export async function evidenceScope(store: EventReader, alert: Alert, logsEndMs: number): Promise<EvidenceScope> {
  const lastDay = periodOfDays(dayOf(alert.lastSignalMs));
  const whole = {
    domains: ownDomains(alert),
    fromMs: dayOf(evidenceStartMs(alert)) * DAY_MS,
    toMs: Math.max(lastDay.toMs, logsEndMs),
  };
  const sharingPart = (await latestSharedPart(store, whole, SHARING_BUDGET)) && lastDay;
  if (isOnlyAboutSharing(alert)) {
    const resources = distinct(alert.signals.flatMap((signal) => signal.resources));
    const filter = { ...whole, ...sharingPart, resources, shared: true as const };
    if ((await store.scan({ filter, limit: 1 })).length > 0) return { filter, sharingPart };
  }
  const { events } = await measure(store, whole, ["events"]);
  return { filter: events > MAX_EVENTS ? { ...whole, ...lastDay } : whole, sharingPart };
}

/** The first events of an alert's evidence, with the requests that reached its subject through a relay. */
export async function firstEvents(store: EventReader, alert: Alert, filter: EventFilter, limit: number): Promise<StoredEvent[]> {
  const since = { ...filter, fromMs: Math.max(filter.fromMs ?? 0, evidenceStartMs(alert)) };
  return store.scan({ filter: since, limit });
}
