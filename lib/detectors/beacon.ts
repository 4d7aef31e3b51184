import { z } from "zod";
import type { Signal } from "../alert/alert";
import { eventsSince } from "../alert/evidence";
import { sumOf } from "../collections";
import type { StoredEvent } from "../event/event";
import { endOf } from "../event/event";
import { formatDuration } from "../format/times";
import { SECOND_MS } from "../time/periods";
import { countSetting, type DayUnderReview, type Detector } from "./detector";
import { tasksBetween } from "./history";
import { domainSignal, evalsOf, nameActor } from "./signal";
import { median } from "./statistics";

const BASELINE_DAYS = 28;
/** An uncommon destination draws at most one task a day, or this part of the fleet's. */
const MAX_USUAL_SHARE = 0.002;
/** Anything quicker is a crawl or a page with its assets. */
const MIN_INTERVAL_MS = 5 * SECOND_MS;
const MAX_JITTER = 0.2;
const MIN_REGULAR_SHARE = 0.85;
const MAX_EVENTS = 5000;

const settingsSchema = z.strictObject({ min_requests: countSetting(4, 10) }).prefault({});

export const beacon: Detector<"beacon", typeof settingsSchema> = {
  kind: "beacon",
  label: "Beacon",
  title: ({ name }) => `A run polls ${name} at an even pace`,
  version: 1,
  settings: settingsSchema,
  detect: detectBeacons,
};

async function detectBeacons(review: DayUnderReview): Promise<Signal[]> {
  const { reader, period, day, history, settings } = review;
  const { min_requests: minRequests } = settings.detection.beacon;
  const days = review.activeDays.slice(-BASELINE_DAYS);
  if (days.length === 0) return [];
  const raised = review.raised("beacon", "low");
  const repeated = review.destinations
    .filter(({ destination, requests }) => requests >= minRequests && !raised.has(destination))
    .map(({ destination }) => destination);
  const seriesOf = await history.ofDestinations(repeated);
  const maxUsual = Math.max(days.length, MAX_USUAL_SHARE * sumOf(days, (other) => history.fleetSize(other)));
  const uncommon = repeated.filter((destination) => tasksBetween(seriesOf(destination), days[0] ?? day, day - 1) <= maxUsual);
  if (uncommon.length === 0) return [];

  const filter = { ...period, destinations: uncommon, decisions: ["allowed", "failed"] } as const;
  const visits = await reader.aggregate({
    filter,
    by: ["destination", "actor"],
    measures: ["requests", "firstMs", "lastMs"],
    having: { requests: { min: minRequests } },
  });
  const signals: Signal[] = [];
  for (const { destination, actor, firstMs, lastMs } of visits) {
    if (actor === null || (lastMs ?? 0) - (firstMs ?? 0) < (minRequests - 1) * MIN_INTERVAL_MS * (1 - MAX_JITTER)) continue;
    const polls = regularStretch(
      await reader.scan({ filter: { ...filter, destinations: [destination], actors: [actor] }, limit: MAX_EVENTS }),
      minRequests,
    );
    if (polls) signals.push(beaconSignal(polls.events, polls.intervalMs));
  }
  return signals;
}

/** The first run of `length` polls at an even pace. Requests that come together, such as a lookup and its connection, are one poll. */
function regularStretch(all: StoredEvent[], length: number): { events: StoredEvent[]; intervalMs: number } | null {
  const polls = all.filter((event, index) => event.timeMs - (all[index - 1]?.timeMs ?? 0) >= SECOND_MS);
  for (let end = length; end <= polls.length; end++) {
    const events = polls.slice(end - length, end);
    const intervals = events.slice(1).map((event, index) => event.timeMs - (events[index] as StoredEvent).timeMs);
    const intervalMs = median(intervals);
    const regular = intervals.filter((interval) => Math.abs(interval - intervalMs) <= MAX_JITTER * intervalMs);
    const pages = new Set(events.map(({ resource }) => resource));
    const isPolling = pages.size * 2 <= length;
    if (isPolling && intervalMs >= MIN_INTERVAL_MS && regular.length >= MIN_REGULAR_SHARE * intervals.length)
      return { events, intervalMs };
  }
  return null;
}

function beaconSignal(events: StoredEvent[], intervalMs: number): Signal {
  const [first, last] = [events[0], events.at(-1)] as [StoredEvent, StoredEvent];
  return domainSignal(first.destination, {
    kind: "beacon",
    severity: "low",
    atMs: endOf(last),
    sinceMs: first.timeMs,
    summary: `${nameActor(first)} polled this uncommon site ${events.length} times, every ${formatDuration(intervalMs)}.`,
    numbers: { runs: 1, requests: events.length, interval_seconds: Math.round(intervalMs / SECOND_MS) },
    evals: evalsOf(events),
    evidence: [eventsSince(first.timeMs, { destinations: [first.destination] })],
  });
}
