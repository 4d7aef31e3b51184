import { type Signal, severityRank } from "../alert/alert";
import { groupBy } from "../collections";
import { periodOfDays } from "../time/periods";
import type { DayUnderReview, DetectionInputs } from "./detector";
import { type DatedSignal, Episodes } from "./episodes";
import { History } from "./history";
import { DETECTORS } from "./registry";

/** The days with data that a review may look back over: a baseline, its gap and the longest window, and an episode before them. */
const LOOKBACK_DAYS = 77;

/**
 * Runs the detectors on some days, and gives the signals of each. These depend on the data alone, and not on where a sweep starts.
 * `allDays` is every day that has data, and both lists are in order. `standing` are the signals of the days before, and of any
 * pruned days in between.
 */
export async function* sweep(
  inputs: DetectionInputs,
  allDays: readonly number[],
  days: readonly number[],
  standing: readonly DatedSignal[],
): AsyncGenerator<DatedSignal[]> {
  const [firstDay] = days;
  if (firstDay === undefined) return;
  const lookback = (day: number) => allDays.filter((other) => other < day).slice(-LOOKBACK_DAYS);
  const history = new History(inputs.reader, lookback(firstDay)[0] ?? firstDay);
  await history.open(periodOfDays(firstDay, days.at(-1)));
  const episodes = new Episodes();
  const waiting = groupBy(standing.toSorted(bySequence), ({ day }) => day);

  for (const day of days) {
    for (const [earlier, signals] of waiting) {
      if (earlier < day && waiting.delete(earlier)) for (const signal of signals) episodes.add(signal);
    }
    episodes.startDay(day);
    yield await detectDay(inputs, day, lookback(day), history, episodes);
  }
}

async function detectDay(
  inputs: DetectionInputs,
  day: number,
  lookback: number[],
  history: History,
  episodes: Episodes,
): Promise<DatedSignal[]> {
  const activeDays = lookback.filter((other) => history.fleetSize(other) > 0);
  const review: DayUnderReview = {
    day,
    period: periodOfDays(day),
    ...inputs,
    destinations: await history.advanceTo(day, lookback[0] ?? day),
    history,
    activeDays,
    isLearning: activeDays.length < inputs.settings.detection.learning_days,
    raised: (kind, severity, type = "domain") => episodes.raised(kind, severity, type),
    episode: (kind, name, type = "domain") => episodes.of(kind, { type, name }),
  };

  const found: Signal[][] = [];
  for (const { detect } of DETECTORS) found.push(await detect(review));
  const kept: DatedSignal[] = [];
  for (const signal of found.flat().sort(bySequence)) {
    if (!episodes.isNews(signal)) continue;
    kept.push({ ...signal, day });
    episodes.add({ ...signal, day });
  }
  return kept;
}

/** A total order, so that ties fall the same way on every run. */
export function bySequence(a: Signal, b: Signal): number {
  const textOrder = a.summary === b.summary ? 0 : a.summary < b.summary ? -1 : 1;
  return a.atMs - b.atMs || severityRank(b.severity) - severityRank(a.severity) || textOrder;
}
