import { type Signal, severityRank } from "../alert/alert";
import { groupBy } from "../collections";
import type { Settings } from "../settings/settings";
import type { EventReader } from "../store/event-store";
import { periodOfDays } from "../time/periods";
import type { DayUnderReview, Detector } from "./detector";
import { type DatedSignal, Episodes } from "./episodes";
import { History } from "./history";

/** The days with data that a review may look back over: a baseline, its gap and the longest window, and an episode before them. */
const LOOKBACK_DAYS = 77;

/** Judges days in order. Their signals depend on the data alone, and not on where a sweep starts or pauses. */
export class Sweep {
  readonly #episodes = new Episodes();
  readonly #waiting: Map<number, DatedSignal[]>;
  #history: History | null = null;

  /** `standing` are the signals of the days before, and of any frozen days in between. */
  constructor(
    private readonly reader: EventReader,
    private readonly settings: Settings,
    private readonly detectors: readonly Detector[],
    standing: readonly DatedSignal[],
  ) {
    this.#waiting = groupBy(standing.toSorted(bySequence), ({ day }) => day);
  }

  /** Gives the signals of each of `days`, which follow any judged before. `allDays` is every day that has data. Both are in order. */
  async *judge(allDays: readonly number[], days: readonly number[]): AsyncGenerator<DatedSignal[]> {
    const [firstDay] = days;
    if (firstDay === undefined) return;
    const lookback = (day: number) => allDays.filter((other) => other < day).slice(-LOOKBACK_DAYS);
    this.#history ??= new History(this.reader, lookback(firstDay)[0] ?? firstDay);
    await this.#history.open(periodOfDays(firstDay, days.at(-1)));
    for (const day of days) yield await this.#judgeDay(day, lookback(day), this.#history);
  }

  async #judgeDay(day: number, lookback: number[], history: History): Promise<DatedSignal[]> {
    const { reader, settings } = this;
    const episodes = this.#episodes;
    for (const [earlier, signals] of this.#waiting) {
      if (earlier < day && this.#waiting.delete(earlier)) for (const signal of signals) episodes.add(signal);
    }
    episodes.startDay(day);
    const activeDays = lookback.filter((other) => history.fleetSize(other) > 0);
    const review: DayUnderReview = {
      day,
      period: periodOfDays(day),
      reader,
      settings,
      destinations: await history.advanceTo(day, lookback[0] ?? day),
      history,
      activeDays,
      isLearning: activeDays.length < settings.detection.learning_days,
      raised: (kind, severity, type = "domain") => episodes.raised(kind, severity, type),
      episode: (kind, name, type = "domain") => episodes.of(kind, { type, name }),
    };

    const found: Signal[][] = [];
    for (const detect of this.detectors) found.push(await detect(review));
    const kept: DatedSignal[] = [];
    for (const signal of found.flat().sort(bySequence)) {
      if (!episodes.isNews(signal)) continue;
      kept.push({ ...signal, day });
      episodes.add({ ...signal, day });
    }
    return kept;
  }
}

/** A total order, so that ties fall the same way on every run. */
export function bySequence(a: Signal, b: Signal): number {
  const textOrder = a.summary === b.summary ? 0 : a.summary < b.summary ? -1 : 1;
  return a.atMs - b.atMs || severityRank(b.severity) - severityRank(a.severity) || textOrder;
}
