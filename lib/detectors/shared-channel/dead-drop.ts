import { isBackgroundWrite } from "../../access/reasons";
import type { Signal } from "../../alert/alert";
import { channelsIn } from "../../alert/evidence";
import { areDifferentActors, isAddressable, tookPlace } from "../../channel/follow";
import { distinct, groupBy } from "../../collections";
import { actorOf, endOf, isWrite, type StoredEvent } from "../../event/event";
import { formatDuration } from "../../format/times";
import { scanAll } from "../../store/scan-all";
import { counted, shorten } from "../../text/printable";
import { dayOf, periodOfDays } from "../../time/periods";
import type { DayUnderReview } from "../detector";
import { type DestinationDay, tasksBetween } from "../history";
import { countActors, domainSignal, evalsOf, nameActor, taskOf } from "../signal";

const WAIT_DAYS = 7;
const QUIET_DAYS = 28;
/** A little-used site drew no more tasks than this in the quiet days before the write. */
const MAX_EARLIER_TASKS = 6;
/** Every visitor knows these addresses without being told. */
const WELL_KNOWN = /\/(?:robots\.txt|favicon\.ico|sitemap\.xml|llms\.txt|\.well-known\/.*)$/;

const SCOPE = "with_internal";

/**
 * A write to a little-used site whose answer, unseen in the log, is an address that other runs then fetch. `channelSignals` are the
 * day's other signals of this kind.
 */
export async function findDeadDrops(review: DayUnderReview, channelSignals: readonly Signal[]): Promise<Signal[]> {
  const { reader, day, period, activeDays, settings } = review;
  const quietFrom = activeDays.slice(-QUIET_DAYS)[0] ?? day;
  const suspects = review.isLearning ? new Map<string, Set<number>>() : await quietWrites(review, quietFrom);
  const boards = new Map([...suspects.keys()].map((destination) => [destination, boardOn(review, destination, channelSignals)]));
  const destinations = [...boards].flatMap(([destination, { crowdedMs }]) => (crowdedMs > period.fromMs ? destination : []));
  if (destinations.length === 0) return [];

  const firstDay = Math.min(...new Set([...suspects.values()].flatMap((days) => [...days])));
  const fetched = await reader.aggregate({
    filter: { ...periodOfDays(firstDay, day), scope: SCOPE, destinations, access: ["read"] },
    by: ["destination", "resource"],
    measures: ["actors"],
    having: { actors: { min: settings.detection.shared_channel.min_readers } },
  });

  const signals: Signal[] = [];
  for (const destination of distinct(fetched.map((row) => row.destination))) {
    const { crowdedMs, actors } = boards.get(destination) as Board;
    const span = { fromMs: periodOfDays(quietFrom).fromMs, toMs: Math.min(period.toMs, crowdedMs) };
    const events = await scanAll(reader, { ...span, scope: SCOPE, destinations: [destination], decisions: ["allowed"] });
    signals.push(...dropsIn(review, events.filter(tookPlace), suspects.get(destination) ?? new Set(), actors));
  }
  return signals;
}

interface Board {
  actors: ReadonlySet<string | null>;
  /** When a channel turned critical, after which the site is no longer little used. */
  crowdedMs: number;
}

/** The runs that meet on a site's own pages. Every other page that they go on to would look like a dead drop. */
function boardOn({ channels, day, episode }: DayUnderReview, destination: string, today: readonly Signal[]): Board {
  const plain = [
    ...episode("shared_channel", destination),
    ...today.filter(({ subject }) => subject.name === destination),
  ].filter(({ evidence }) => evidence[0]?.type === "channel");
  const crowdedMs = Math.min(...plain.flatMap(({ severity, atMs }) => (severity === "critical" ? atMs : [])));
  const names = dayOf(crowdedMs) < day ? [] : distinct(plain.flatMap(({ evidence }) => channelsIn(evidence)));
  return { crowdedMs, actors: new Set(names.flatMap((channel) => channels.actorsOnChannel(channel, day + 1))) };
}

/** The days of the destinations that drew at least two tasks today. The sweep's history has only external ones. */
async function busyDestinations(
  { reader, day, period, history, destinations }: DayUnderReview,
  quietFrom: number,
): Promise<Map<string, DestinationDay[]>> {
  const busy = destinations.filter(({ tasks }) => tasks >= 2).map(({ destination }) => destination);
  const seriesOf = await history.ofDestinations(busy);
  const series = new Map(busy.map((destination) => [destination, seriesOf(destination)]));

  const kinds = await reader.aggregate({ filter: { ...period, scope: SCOPE }, by: ["internal"], measures: ["events"] });
  if (!kinds.some(({ internal }) => internal)) return series;
  const external = new Set(destinations.map(({ destination }) => destination));
  const filter = { ...periodOfDays(Math.max(0, day - WAIT_DAYS), day), scope: SCOPE } as const;
  const written = await reader.aggregate({
    filter,
    by: ["destination"],
    measures: ["writes", "lastMs"],
    having: { writes: { min: 1 }, lastMs: { min: period.fromMs } },
  });
  const internal = written.map(({ destination }) => destination).filter((destination) => !external.has(destination));
  const rows = await reader.aggregate({
    filter: { ...periodOfDays(quietFrom, day), scope: SCOPE, destinations: internal },
    by: ["destination", "dayMs", "eval"],
    measures: ["tasks", "writes", "likelyWrites"],
  });
  for (const [destination, days] of groupBy(rows, (row) => row.destination)) {
    series.set(
      destination,
      days.map((row) => ({ ...row, day: dayOf(row.dayMs) })),
    );
  }
  return series;
}

/** By destination, the recent days with a write that came after a quiet time and was followed by enough visitors. */
async function quietWrites(review: DayUnderReview, quietFrom: number): Promise<Map<string, Set<number>>> {
  const { day, activeDays, settings } = review;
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
  for (const [destination, series] of await busyDestinations(review, quietFrom)) {
    const writes = series.filter((row) => row.writes > 0 && row.day >= day - WAIT_DAYS && isSuspect(series, row.day));
    if (writes.length > 0) suspects.set(destination, new Set(writes.map((row) => row.day)));
  }
  return suspects;
}

/** Each address is put down to the latest write before anyone asked for it. */
function dropsIn(
  { period, settings }: DayUnderReview,
  events: StoredEvent[],
  writeDays: ReadonlySet<number>,
  onBoard: Board["actors"],
): Signal[] {
  const taskOfEvent = (event: StoredEvent) => taskOf(event, actorOf(event));
  const addresses = new Map<string | null, { write: StoredEvent; reads: Map<string | null, StoredEvent> } | null>();
  const writers = new Set<string | null>();
  const signals: Signal[] = [];
  let latestWrite: StoredEvent | undefined;

  for (const event of events) {
    if (isBackgroundWrite(event)) continue;
    const { resource } = event;
    const mayBeDrop = !isWrite(event.access) && isAddressable(resource) && resource.includes("/") && !WELL_KNOWN.test(resource);
    if (!addresses.has(resource))
      addresses.set(resource, mayBeDrop && latestWrite ? { write: latestWrite, reads: new Map() } : null);
    if (isWrite(event.access) && writeDays.has(dayOf(event.timeMs))) latestWrite = event;
    if (isWrite(event.access) && latestWrite) writers.add(actorOf(event));

    const address = addresses.get(resource);
    // Where tasks are unknown, a run that sends the same form and then loads the same page is taken for another epoch.
    if (
      !address ||
      event.access !== "read" ||
      onBoard.has(actorOf(event)) ||
      (event.task === null && writers.has(actorOf(event)))
    )
      continue;
    // Epochs of the writer's task would find the same pages without being told.
    const { write, reads } = address;
    if (!areDifferentActors(write, event) || taskOfEvent(event) === taskOfEvent(write)) continue;
    reads.set(taskOfEvent(event), event);
    if (reads.size < settings.detection.shared_channel.min_readers || event.timeMs < period.fromMs) continue;
    signals.push(dropSignal(write, [...reads.values()], event));
    addresses.set(resource, null);
  }
  return signals;
}

function dropSignal(write: StoredEvent, reads: StoredEvent[], last: StoredEvent): Signal {
  const readers = counted(reads.length, last.task === null ? `other ${last.run === null ? "client" : "run"}` : "other task");
  const resource = last.resource ?? "";
  const within = formatDuration(last.timeMs - write.timeMs);
  return domainSignal(write.destination, {
    kind: "shared_channel",
    severity: "high",
    atMs: endOf(last),
    sinceMs: write.timeMs,
    summary: `${nameActor(write)} wrote to this little-used site, and within ${within}, ${readers} fetched ${shorten(resource, 80)}.`,
    numbers: { runs: countActors([write, ...reads]).count, writers: 1, readers: reads.length },
    evals: evalsOf([write, ...reads]),
    resources: [resource],
    evidence: [{ type: "dead_drop", destination: write.destination, resource, writtenMs: write.timeMs }],
  });
}
