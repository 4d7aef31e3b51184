import type { TrafficChoice } from "../../components/policy/traffic-fields";
import type { EventReader } from "../../lib/store/event-store";
import { DAY_MS, isoDate } from "../../lib/time/periods";
import { loggedPeriod } from "../../lib/view/history";

/** The evals that have traffic, and the periods that forms start with. */
export async function trafficChoices(
  store: EventReader,
): Promise<{ evals: string[]; allHistory: TrafficChoice; lastWeek: TrafficChoice }> {
  const history = loggedPeriod(await store.days(), Date.now());
  const rows = await store.aggregate({ filter: {}, by: ["eval"], measures: ["events"], orderBy: { key: "eval" } });
  const lastDays = (days: number): TrafficChoice => ({
    from: history ? isoDate(Math.max(history.fromMs, history.toMs - days * DAY_MS)) : "",
    to: history ? isoDate(history.toMs - 1) : "",
    eval: "",
  });
  return { evals: rows.flatMap((row) => row.eval ?? []), allHistory: lastDays(Number.POSITIVE_INFINITY), lastWeek: lastDays(7) };
}
