import type { TrafficChoice } from "../../lib/policy/editing";
import type { TrafficReader } from "../../lib/policy/traffic";
import type { EventReader } from "../../lib/store/event-store";
import { DAY_MS, isoDate } from "../../lib/time/periods";
import { loggedPeriod } from "../../lib/view/history";

/** SQLite may answer on the server's own thread. A policy asks it hundreds of times, so pages get a turn in between. */
export function yielding(store: EventReader): TrafficReader {
  const pause = () => new Promise((resolve) => setImmediate(resolve));
  return {
    days: () => store.days(),
    aggregate: (query) => pause().then(() => store.aggregate(query)),
    scan: (query) => pause().then(() => store.scan(query)),
  };
}

/** The evals that have traffic, and the periods that forms start with. */
export async function trafficChoices(
  store: EventReader,
  nowMs: number,
): Promise<{ evals: string[]; allHistory: TrafficChoice; lastWeek: TrafficChoice }> {
  const history = loggedPeriod(await store.days(), nowMs);
  const rows = await store.aggregate({ filter: {}, by: ["eval"], measures: ["events"], orderBy: { key: "eval" } });
  const lastDays = (days: number): TrafficChoice => ({
    from: history ? isoDate(Math.max(history.fromMs, history.toMs - days * DAY_MS)) : "",
    to: history ? isoDate(history.toMs - 1) : "",
    eval: "",
  });
  return { evals: rows.flatMap((row) => row.eval ?? []), allHistory: lastDays(Number.POSITIVE_INFINITY), lastWeek: lastDays(7) };
}
