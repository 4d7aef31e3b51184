import type { Signal } from "../../alert/alert";
import { distinct } from "../../collections";
import { actorOf, isWrite, type StoredEvent } from "../../event/event";
import { formatDuration } from "../../format/times";
import { scanAll } from "../../store/scan-all";
import { counted, shorten } from "../../text/printable";
import { dayOf, periodOfDays } from "../../time/periods";
import type { DayUnderReview, Detector } from "../detector";
import { type DestinationDay, tasksBetween } from "../history";
import { countActors, domainSignal, endOf, evalsOf, nameActor, taskOf, wasAccepted } from "../signal";
import { areDifferentActors, isAddressable } from "./follows";

const WAIT_DAYS = 7;
const QUIET_DAYS = 28;
/** A little-used site drew no more tasks than this in the quiet days before the write. */
const MAX_EARLIER_TASKS = 6;
/** Every visitor knows these addresses without being told. */
const WELL_KNOWN = /\/(?:robots\.txt|favicon\.ico|sitemap\.xml|llms\.txt|\.well-known\/.*)$/;

/** A write to a little-used site whose answer, unseen in the log, is an address that other runs then fetch. */
export const detectDeadDrops: Detector = async (review) => {
  const { reader, day, activeDays, settings } = review;
  const quietFrom = activeDays.slice(-QUIET_DAYS)[0] ?? day;
  const suspects = review.isLearning ? new Map<string, Set<number>>() : await quietWrites(review, quietFrom);
  if (suspects.size === 0) return [];
  const firstDay = Math.min(...new Set([...suspects.values()].flatMap((days) => [...days])));
  const fetched = await reader.aggregate({
    filter: { ...periodOfDays(firstDay, day), destinations: [...suspects.keys()], access: ["read"] },
    by: ["destination", "resource"],
    measures: ["actors"],
    having: { actors: { min: settings.detection.shared_channel.min_readers } },
  });

  const signals: Signal[] = [];
  for (const destination of distinct(fetched.map((row) => row.destination))) {
    const events = await scanAll(reader, {
      ...periodOfDays(quietFrom, day),
      destinations: [destination],
      decisions: ["allowed"],
    });
    signals.push(...firstDrop(review, events.filter(wasAccepted), suspects.get(destination) ?? new Set()));
  }
  return signals;
};

/** By destination, the recent days with a write that came after a quiet time and was followed by enough visitors. */
async function quietWrites(review: DayUnderReview, quietFrom: number): Promise<Map<string, Set<number>>> {
  const { day, history, activeDays, settings } = review;
  const raised = review.raised("shared_channel", "high");
  const busy = review.destinations
    .filter(({ destination, tasks }) => tasks >= 2 && !raised.has(destination))
    .map(({ destination }) => destination);
  const seriesOf = await history.ofDestinations(busy);
  const isSuspect = (series: DestinationDay[], writeDay: number) => {
    const earlierTasks = tasksBetween(series, quietFrom, writeDay - 1);
    if (earlierTasks > MAX_EARLIER_TASKS || tasksBetween(series, writeDay, day) <= settings.detection.shared_channel.min_readers)
      return false;
    const knownDays = activeDays.filter((other) => other >= quietFrom && other < writeDay).length;
    // A short history must be as quiet, day for day, as a full one.
    const isKnownQuiet = earlierTasks <= (MAX_EARLIER_TASKS * knownDays) / QUIET_DAYS;
    return isKnownQuiet && knownDays >= Math.min(QUIET_DAYS - WAIT_DAYS, settings.detection.learning_days);
  };

  const suspects = new Map<string, Set<number>>();
  for (const destination of busy) {
    const series = seriesOf(destination);
    const writes = series.filter((row) => row.writes > 0 && row.day >= day - WAIT_DAYS && isSuspect(series, row.day));
    if (writes.length > 0) suspects.set(destination, new Set(writes.map((row) => row.day)));
  }
  return suspects;
}

function firstDrop({ period, settings }: DayUnderReview, events: StoredEvent[], writeDays: ReadonlySet<number>): Signal[] {
  const write = events.find(({ access, timeMs }) => isWrite(access) && writeDays.has(dayOf(timeMs)));
  if (!write) return [];
  const taskOfEvent = (event: StoredEvent) => taskOf(event, actorOf(event));
  const known = new Set(events.slice(0, events.indexOf(write)).map(({ resource }) => resource));
  const readsOf = new Map<string, Map<string | null, StoredEvent>>();
  const writers = new Set<string | null>();

  for (const read of events.slice(events.indexOf(write))) {
    const { resource } = read;
    if (isWrite(read.access)) writers.add(actorOf(read));
    // Where tasks are unknown, a run that sends the same form and then loads the same page is taken for another epoch.
    if ((read.task === null && writers.has(actorOf(read))) || WELL_KNOWN.test(resource ?? "")) continue;
    // Epochs of the writer's task would find the same pages without being told.
    if (read.access !== "read" || !areDifferentActors(write, read) || taskOfEvent(read) === taskOfEvent(write)) continue;
    if (!isAddressable(resource) || !resource.includes("/") || known.has(resource) || resource === write.resource) continue;
    const reads = (readsOf.get(resource) ?? new Map<string | null, StoredEvent>()).set(taskOfEvent(read), read);
    readsOf.set(resource, reads);
    if (reads.size >= settings.detection.shared_channel.min_readers && read.timeMs >= period.fromMs) {
      return [dropSignal(write, [...reads.values()], read)];
    }
  }
  return [];
}

function dropSignal(write: StoredEvent, reads: StoredEvent[], last: StoredEvent): Signal {
  const readers = counted(reads.length, last.task === null ? `other ${last.run === null ? "client" : "run"}` : "other task");
  const within = formatDuration(last.timeMs - write.timeMs);
  return domainSignal(write.destination, {
    kind: "shared_channel",
    severity: "high",
    atMs: endOf(last),
    sinceMs: write.timeMs,
    summary: `${nameActor(write)} wrote to this little-used site, and within ${within}, ${readers} fetched ${shorten(last.resource ?? "", 80)}.`,
    numbers: { runs: countActors([write, ...reads]).count, writers: 1, readers: reads.length },
    evals: evalsOf([write, ...reads]),
    resources: [last.resource ?? ""],
  });
}
