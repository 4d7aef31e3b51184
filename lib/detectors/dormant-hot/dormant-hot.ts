import { z } from "zod";
import { PAGE_MADE_REASONS } from "../../access/background";
import { createSiteFinder } from "../../access/site";
import type { Signal } from "../../alert/alert";
import { groupBy, sumOf } from "../../collections";
import { WRITE_ACCESS } from "../../event/event";
import { DAY_MS, dayOf, periodOfDays } from "../../time/periods";
import { countSetting, type DayUnderReview, type Detector, MIN_BASELINE_DAYS } from "../detector";
import { type DestinationDay, type FleetDay, tasksBetween } from "../history";
import { Baseline, BaselineDays, leastDailyMean } from "./baseline";
import { looksLikeNewEval, UNNAMED_EVAL } from "./company";
import { launchSignal, surgeSignal } from "./signals";
import { findSurge, launchingEvals, MIN_TASKS_TODAY, maySurge, type Surge, type Visit, type Window } from "./surge";

/** In active days. The short ones catch a sudden rush, and the long ones slow growth. */
export const WINDOW_DAYS = [1, 2, 7, 14];
/** A surge this many times the threshold is of high severity even where no write can be seen. */
const HIGH_FACTOR = 10;

const settingsSchema = z
  .strictObject({
    min_tasks: countSetting(3, 8),
    min_ratio: z.number().min(1).default(5),
    max_usual_share: z.number().min(0).max(1).default(0.05),
    runs_per_task: z.number().min(1).default(2.5),
  })
  .prefault({});

export const dormantHot: Detector<"dormant_hot", typeof settingsSchema> = {
  kind: "dormant_hot",
  label: "Dormant, now hot",
  title: ({ type, name }) =>
    type === "eval" ? `The new eval ${name} brought new destinations` : `The rarely used ${name} suddenly draws many runs`,
  version: 1,
  settings: settingsSchema,
  waitsForLearning: true,
  detect: detectDormantHot,
};

async function detectDormantHot(review: DayUnderReview): Promise<Signal[]> {
  const alreadyHigh = review.raised("dormant_hot", "high");
  const busy = review.destinations
    .filter(({ destination, tasks }) => tasks >= MIN_TASKS_TODAY && !alreadyHigh.has(destination))
    .map(({ destination }) => destination);
  const seriesOf = await review.history.ofDestinations(busy);
  const windowsOf = windowMaker(review);

  const launches = [...review.raised("dormant_hot", "medium", "eval")].flatMap((name) =>
    review.episode("dormant_hot", name, "eval"),
  );
  const grouped = new Map(launches.flatMap(({ subject, domains }) => domains.map((destination) => [destination, subject.name])));

  const signals: Signal[] = [];
  const brought: { eval: string; destination: string; surge: Surge }[] = [];
  for (const destination of busy) {
    // Once a destination is in a new eval's group, only a window that starts after the launch can say more about it.
    const group = grouped.get(destination);
    const windows = windowsOf(destination, seriesOf(destination)).filter(
      ({ baseline }) => group === undefined || baseline.basis.evals.has(group),
    );
    if (windows.length === 0) continue;
    const findAll = await surgeFinder(review, destination, windows);
    const surges = findAll(1);
    if (!surges[0] || (await isOnlyBackground(review, destination, surges[0]))) continue;
    const own = surges.find((surge) => launchingEvals(surge).length === 0);
    const [launched] = launchingEvals(surges[0]);
    if (launched !== undefined) brought.push({ eval: launched, destination, surge: surges[0] });
    if (!own) continue;
    const isAlreadyHot = review.episode("dormant_hot", destination).length > 0;
    if (!isAlreadyHot && (await looksLikeNewEval(review, destination, own))) {
      brought.push({ eval: UNNAMED_EVAL, destination, surge: own });
    } else {
      const huge = findAll(HIGH_FACTOR).find((surge) => launchingEvals(surge).length === 0);
      signals.push(...(await signalsFor(review, destination, own, huge)));
    }
  }
  // Against less than a week, an eval that only runs weekly would look new.
  const launched = brought.filter(
    ({ surge }) => surge.window.baseline.basis.days.size >= review.settings.detection.learning_days,
  );
  for (const [name, group] of groupBy(launched, (item) => item.eval)) signals.push(launchSignal(name, group));
  return signals;
}

/** Whether runs came to a destination only because the pages that they opened load from it, or report to it. */
async function isOnlyBackground({ reader, settings }: DayUnderReview, destination: string, surge: Surge): Promise<boolean> {
  const filter = { fromMs: surge.visits[0]?.dayMs, toMs: surge.atMs + 1, destinations: [destination] };
  const hosts = await reader.aggregate({ filter, by: ["host"], measures: ["events", "writes"] });
  if (hosts.some(({ writes }) => writes > 0)) return false;
  const siteOf = createSiteFinder(settings);
  const unlisted = hosts.filter(({ host }) => !siteOf(host).isTracker);
  const [{ events = 0 } = {}] = await reader.aggregate({
    filter: { ...filter, hosts: unlisted.map(({ host }) => host), reasons: PAGE_MADE_REASONS },
    by: [],
    measures: ["events"],
  });
  return events === sumOf(unlisted, (row) => row.events);
}

/** Gives the windows in which a destination might have surged, going by daily totals. */
function windowMaker(review: DayUnderReview): (destination: string, series: DestinationDay[]) => Window[] {
  const { activeDays, day, history, settings } = review;
  const thresholds = settings.detection.dormant_hot;
  const bases = new Map<number, BaselineDays>();
  const basisBefore = (firstDay: number) => {
    const basis =
      bases.get(firstDay) ??
      new BaselineDays(
        history.fleet,
        activeDays.filter((other) => other < firstDay),
      );
    bases.set(firstDay, basis);
    return basis;
  };
  const spans = WINDOW_DAYS.filter((length) => activeDays.length - (length - 1) >= MIN_BASELINE_DAYS).map((length) => {
    const earlier = activeDays.slice(activeDays.length - (length - 1));
    const fleetBefore: FleetDay = new Map();
    for (const [name, tasks] of earlier.flatMap((other) => [...(history.fleet.get(other) ?? [])])) {
      fleetBefore.set(name, (fleetBefore.get(name) ?? 0) + tasks);
    }
    return { firstDay: earlier[0] ?? day, days: [...earlier, day], fleetBefore };
  });

  return (destination, series) => {
    // Once a destination is hot, it is compared with the time before that, however long the activity lasts.
    const hotSince = dayOf(review.episode("dormant_hot", destination)[0]?.sinceMs ?? day * DAY_MS);
    const windows: Window[] = [];
    for (const { firstDay, days, fleetBefore } of spans) {
      const tasks = tasksBetween(series, firstDay, day);
      if (tasks < thresholds.min_tasks) continue;
      const basis = basisBefore(Math.min(firstDay, hotSince));
      if (tasks < thresholds.min_ratio * days.length * leastDailyMean(basis, series)) continue;
      const window = { days, baseline: new Baseline(basis, series), fleetBefore };
      if (maySurge(tasks, window, thresholds)) windows.push(window);
    }
    return windows;
  };
}

/** Gives the surges of some windows at a multiple of the threshold, the earliest first. */
async function surgeFinder(review: DayUnderReview, destination: string, windows: Window[]): Promise<(factor: number) => Surge[]> {
  const { day, period, reader, history, settings } = review;
  const filter = { ...periodOfDays(windows.at(-1)?.days[0] ?? day, day), destinations: [destination] };
  const by = ["dayMs", "actor", "run", "eval", "task"] as const;
  const visits = (await reader.aggregate({ filter, by, measures: ["firstMs"], orderBy: { key: "firstMs" } })) as Visit[];
  const today = { fromMs: period.fromMs, arrivals: await history.arrivals(day) };
  return (factor) =>
    windows
      .flatMap((window) => {
        const inWindow = visits.filter(({ dayMs }) => dayOf(dayMs) >= (window.days[0] ?? day));
        return findSurge(inWindow, window, today, settings.detection.dormant_hot, factor) ?? [];
      })
      .sort((a, b) => a.atMs - b.atMs);
}

async function signalsFor(
  { reader, period }: DayUnderReview,
  destination: string,
  surge: Surge,
  huge?: Surge,
): Promise<Signal[]> {
  const fromMs = surge.visits[0]?.dayMs;
  const filter = {
    fromMs,
    toMs: period.toMs,
    destinations: [destination],
    access: WRITE_ACCESS,
    decisions: ["allowed"],
  } as const;
  const [{ firstMs: firstWriteMs = null } = {}] = await reader.aggregate({ filter, by: [], measures: ["firstMs"] });
  return [
    ...(firstWriteMs === null || firstWriteMs > surge.atMs ? [surgeSignal(destination, surge, "medium")] : []),
    ...(firstWriteMs === null ? [] : [surgeSignal(destination, surge, "high", firstWriteMs)]),
    ...(huge ? [surgeSignal(destination, huge, "high")] : []),
  ];
}
