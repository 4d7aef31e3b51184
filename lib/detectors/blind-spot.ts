import type { Signal } from "../alert/alert";
import { groupBy } from "../collections";
import { formatDuration, formatTime } from "../format/times";
import { counted } from "../text/printable";
import { DAY_MS, HOUR_MS, type Period } from "../time/periods";
import type { DayUnderReview, Detector } from "./detector";

const HABIT_MS = 7 * DAY_MS;
/** How far back a silence that is only now long enough may have begun. */
const MAX_SILENCE_MS = 7 * DAY_MS;
const LOOKBACK_MS = HABIT_MS + MAX_SILENCE_MS;
const MIN_HABIT_HOURS = 12;
/** A source that is often quiet must stay so for longer before that means anything. */
const MAX_CHANCE = 1e-5;

export const blindSpot: Detector<"blind_spot"> = {
  kind: "blind_spot",
  label: "Blind spot",
  title: ({ name }) => `Logs of the source ${name} are missing`,
  version: 1,
  settings: undefined,
  repeatsAfterDays: 1,
  detect: detectBlindSpots,
};

async function detectBlindSpots(review: DayUnderReview): Promise<Signal[]> {
  return [...(await losses(review)), ...(await silences(review))];
}

function sourceSignal(name: string, fields: Pick<Signal, "atMs" | "sinceMs" | "summary" | "numbers">): Signal {
  return {
    subject: { type: "source", name },
    kind: "blind_spot",
    severity: "medium",
    domains: [],
    evals: [],
    resources: [],
    evidence: [],
    ...fields,
  };
}

const isWithin = (timeMs: number | null, { fromMs, toMs }: Period): timeMs is number =>
  timeMs !== null && timeMs >= fromMs && timeMs < toMs;

async function losses({ history, period }: DayUnderReview): Promise<Signal[]> {
  return (await history.losses()).flatMap(({ source, timeMs }) => {
    if (!isWithin(timeMs, period)) return [];
    const summary = `It reported at ${formatTime(timeMs)} that it dropped records.`;
    return sourceSignal(source, { atMs: timeMs, sinceMs: timeMs, summary, numbers: { reports: 1 } });
  });
}

async function silences({ history, period }: DayUnderReview): Promise<Signal[]> {
  const lookback = { fromMs: period.fromMs - LOOKBACK_MS, toMs: period.toMs };
  const sourceHours = (await history.sourceHours(LOOKBACK_MS)).filter(({ hourMs }) => isWithin(hourMs, lookback));
  const starts = (await history.runStarts(LOOKBACK_MS)).filter((timeMs) => isWithin(timeMs, lookback));

  return [...groupBy(sourceHours, ({ source }) => source)].flatMap(([source, own]) => {
    const logged = new Set(own.map(({ hourMs }) => hourMs));
    const firstLoggedMs = Math.min(...logged);
    // Without a manifest, only another source can show that the fleet is at work.
    const signs =
      starts.length > 0 ? starts : sourceHours.filter((row) => row.source !== source).map(({ firstMs }) => firstMs ?? 0);
    const activeHours = [
      ...groupBy(
        signs.toSorted((a, b) => a - b),
        (timeMs) => timeMs - (timeMs % HOUR_MS),
      ),
    ]
      .filter(([hourMs]) => hourMs >= firstLoggedMs)
      .map(([hourMs, [firstMs = hourMs]]) => ({ hourMs, firstMs, isLogged: logged.has(hourMs) }));
    return silenceIn(source, activeHours, period);
  });
}

function silenceIn(source: string, hours: { hourMs: number; firstMs: number; isLogged: boolean }[], period: Period): Signal[] {
  const signals: Signal[] = [];
  for (const [start, first] of hours.entries()) {
    if (first.isLogged || !hours[start - 1]?.isLogged || first.hourMs < period.fromMs - MAX_SILENCE_MS) continue;
    const habit = hours.slice(0, start).filter(({ hourMs }) => hourMs >= first.hourMs - HABIT_MS);
    const missed = habit.filter(({ isLogged }) => !isLogged).length;
    const needed = Math.ceil(Math.log(MAX_CHANCE) / Math.log((missed + 1) / (habit.length + 2)));
    const silent = hours.slice(start, start + needed);
    // The last of them counts only once it is over, which the next sign of work shows.
    const atMs = hours[start + needed]?.firstMs ?? null;
    if (habit.length < MIN_HABIT_HOURS || silent.some(({ isLogged }) => isLogged) || !isWithin(atMs, period)) continue;
    const silentMs = (silent.at(-1)?.hourMs ?? first.hourMs) + HOUR_MS - first.hourMs;
    signals.push(
      sourceSignal(source, {
        atMs,
        sinceMs: first.hourMs,
        summary: `It logged nothing for ${formatDuration(silentMs)} while the fleet was at work; before, it had logged in ${habit.length - missed} of ${counted(habit.length, "working hour")}.`,
        numbers: { silent_hours: needed, earlier_hours: habit.length, earlier_silent_hours: missed },
      }),
    );
  }
  return signals;
}
