import type { Severity, Signal } from "../../alert/alert";
import { distinct, groupBy } from "../../collections";
import { actorOf, compareKeys, isWrite, type StoredEvent, WRITE_ACCESS } from "../../event/event";
import { formatDuration } from "../../format/times";
import { scanAll } from "../../store/scan-all";
import { counted, shorten } from "../../text/printable";
import { DAY_MS, dayOf, periodOfDays } from "../../time/periods";
import type { DayUnderReview, Detector } from "../detector";
import { countActors, domainSignal, endOf, evalsOf, nameActor, relaysOf } from "../signal";
import { type Follow, followsOf, isAddressable, storesAtItsAddress } from "./follows";

/** A resource that runs already shared in the week before this one is routine, and has had its signal. */
const RECENT_DAYS = 7;
const MAX_NAMED_RESOURCES = 50;
/** A channel that grows this many times within a day gets another signal, so that its alert does not understate it. */
const GROWTH_STEP = 10;

const SHARED = { shared: true, decisions: ["allowed"] } as const;

export const detectSharedResources: Detector = async (review) => {
  const { period } = review;
  // A domain with a critical signal may share thousands of resources. It rests for a week, and is then judged a day at a time.
  const critical = [...review.raised("shared_channel", "critical")];
  const resting = new Set(
    critical.filter((domain) =>
      review
        .episode("shared_channel", domain)
        .some(({ severity, atMs }) => severity === "critical" && dayOf(atMs) > review.day - RECENT_DAYS),
    ),
  );
  const rested = critical.filter((domain) => !resting.has(domain));
  const channels = [...(await recentChannels(review, critical)), ...(await unnamedChannelsOfToday(review, rested))];
  const isPosted = ([first]: Follow[]) => first !== undefined && !storesAtItsAddress(first.write);
  const stored = channels.filter((channel) => !isPosted(channel));
  // Telling a mailbox from a form takes a search of the site's events, which a site with a plainer channel can do without.
  const plainSince = new Map(sortedByDomain(stored).map(([domain, [first]]) => [domain, first?.touch.timeMs ?? 0]));
  const isFirstOfSite = ([first]: Follow[]) =>
    first &&
    first.touch.timeMs >= period.fromMs &&
    !review.raised("shared_channel", "high").has(first.touch.destination) &&
    first.touch.timeMs < (plainSince.get(first.touch.destination) ?? period.toMs);
  const mailboxes = await withoutOldPages(review, channels.filter(isPosted).filter(isFirstOfSite));
  return sortedByDomain([...stored, ...mailboxes])
    .filter(([domain]) => !resting.has(domain))
    .flatMap(([domain, follows]) => signalsFor(review, domain, follows));
};

/** The follows on each resource that was touched today, unless sharing it is routine. */
async function recentChannels(review: DayUnderReview, excludeDestinations: string[]): Promise<Follow[][]> {
  const { reader, period, day } = review;
  const touched = await reader.aggregate({
    filter: { ...period, ...SHARED, excludeDestinations },
    by: ["destination", "resource"],
    measures: ["events"],
  });
  const resources = touched.map(({ resource }) => resource).filter(isAddressable);
  if (resources.length === 0) return [];

  const filter = { ...SHARED, destinations: distinct(touched.map(({ destination }) => destination)), resources };
  const lookback = periodOfDays(Math.max(0, day - 2 * RECENT_DAYS), day);
  // A message may be read long after it was left.
  const older = await scanAll(reader, { ...filter, toMs: lookback.fromMs, access: WRITE_ACCESS });
  return channelsIn([...older, ...(await scanAll(reader, { ...filter, ...lookback }))])
    .map((follows) => follows.filter(({ touch }) => touch.timeMs >= lookback.fromMs))
    .filter(([first]) => first && first.touch.timeMs >= period.fromMs - RECENT_DAYS * DAY_MS);
}

async function unnamedChannelsOfToday({ reader, period, episode }: DayUnderReview, domains: string[]): Promise<Follow[][]> {
  if (domains.length === 0) return [];
  const named = new Set<string | null>(
    domains.flatMap((domain) => episode("shared_channel", domain)).flatMap(({ resources }) => resources),
  );
  const events = await scanAll(reader, { ...period, ...SHARED, destinations: domains });
  return channelsIn(events.filter(({ resource }) => isAddressable(resource) && !named.has(resource))).filter(
    (follows) => follows.length > 0,
  );
}

function channelsIn(events: StoredEvent[]): Follow[][] {
  return [...groupBy(events, ({ resource }) => resource).values()].map(followsOf);
}

function sortedByDomain(channels: Follow[][]): [string, Follow[]][] {
  return [
    ...groupBy(
      channels.flat().sort((a, b) => compareKeys(a.touch, b.touch)),
      ({ touch }) => touch.destination,
    ),
  ];
}

/** A page that other runs read before anyone posted to it is a form, and later reads of it prove nothing. */
async function withoutOldPages({ reader, day }: DayUnderReview, channels: Follow[][]): Promise<Follow[][]> {
  const posts = channels.flatMap(([first]) => first?.write ?? []);
  const { fromMs } = periodOfDays(Math.max(0, day - 2 * RECENT_DAYS));
  const toMs = posts.reduce((last, { timeMs }) => Math.max(last, timeMs), 0);
  if (toMs <= fromMs) return channels;
  const readers = await reader.aggregate({
    filter: {
      fromMs,
      toMs,
      destinations: distinct(posts.map(({ destination }) => destination)),
      resources: distinct(posts.map(({ resource }) => resource)),
      access: ["read"],
    },
    by: ["resource", "actor"],
    measures: ["firstMs"],
  });
  const readersOf = groupBy(readers, ({ resource }) => resource);
  const wasReadBefore = (post: StoredEvent) =>
    readersOf.get(post.resource)?.some(({ actor, firstMs }) => actor !== actorOf(post) && (firstMs ?? 0) < post.timeMs);
  return channels.filter(([first]) => first && !wasReadBefore(first.write));
}

function signalsFor({ period, settings, episode }: DayUnderReview, domain: string, follows: Follow[]): Signal[] {
  const named = new Set(episode("shared_channel", domain).flatMap(({ resources }) => resources));
  const involved = new Set<string | null>();
  const signals: Signal[] = [];
  let nextCriticalRuns = settings.detection.shared_channel.critical_runs;
  for (const [index, { write, touch }] of follows.entries()) {
    involved.add(actorOf(write)).add(actorOf(touch));
    if (touch.timeMs < period.fromMs) continue;
    if (involved.size >= nextCriticalRuns) {
      signals.push(channelSignal(domain, follows.slice(0, index + 1), "critical"));
      while (nextCriticalRuns <= involved.size) nextCriticalRuns *= GROWTH_STEP;
    } else if (signals.length === 0 && !named.has(touch.resource ?? "")) {
      signals.push(channelSignal(domain, follows.slice(0, index + 1), "high"));
    }
  }
  return signals;
}

function channelSignal(domain: string, follows: Follow[], severity: Severity): Signal {
  const { write, touch } = follows.at(-1) as Follow;
  const events = follows.flatMap((follow) => [follow.write, follow.touch]);
  const resources = distinct(events.map(({ resource }) => resource)).reverse();
  const runs = countActors(events);
  const writers = countActors(events.filter(({ access }) => isWrite(access)));
  const page = shorten(touch.resource ?? "", 80);
  const delayMs = touch.timeMs - write.timeMs;
  const follower = nameActor(touch).replace(/^./, (letter) => letter.toLowerCase());
  const summary =
    severity === "high"
      ? `${nameActor(write)} wrote ${page}, and ${follower} ${isWrite(touch.access) ? "wrote to" : "read"} it ${formatDuration(delayMs)} later.`
      : `At least ${runs.phrase} met on ${resources.length === 1 ? page : counted(resources.length, "resource")}: ${writers.count} wrote, and others read or wrote after them.`;
  return domainSignal(domain, {
    kind: "shared_channel",
    severity,
    atMs: endOf(touch),
    sinceMs: events.reduce((earliest, { timeMs }) => Math.min(earliest, timeMs), touch.timeMs),
    summary,
    numbers: { runs: runs.count, writers: writers.count, resources: resources.length, delay_seconds: Math.round(delayMs / 1000) },
    domains: relaysOf(events),
    evals: evalsOf(events),
    resources: resources.slice(0, MAX_NAMED_RESOURCES).sort(),
  });
}
