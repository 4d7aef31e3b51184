import { findAlerts } from "../../db/alerts/find-alerts";
import { stoppedRuns } from "../../db/policy/run-stops";
import { listWriteDecisions } from "../../db/policy/write-decisions";
import type { Workspace } from "../../db/workspace";
import { InputError } from "../../lib/errors";
import type { EventFilter } from "../../lib/filter/filter";
import { policyEvaluator } from "../../lib/policy/evaluate";
import { domainList, inspectValues } from "../../lib/policy/export/domain-list";
import type { Exported, ExportFormat, KnownRun } from "../../lib/policy/export/export-input";
import { observedGetWrites } from "../../lib/policy/export/get-writes";
import { squidFragment } from "../../lib/policy/export/squid";
import { DEFAULT_SECTION, type Policy } from "../../lib/policy/policy";
import { type Replay, replayPolicy } from "../../lib/policy/replay";
import { type Suggestion, type SuggestOptions, suggestPolicy } from "../../lib/policy/suggest/suggest";
import type { TrafficReader } from "../../lib/policy/traffic";
import { standingAt, writeDecisionsAt } from "../../lib/policy/write-decision";
import type { EventReader } from "../../lib/store/event-store";
import { DAY_MS } from "../../lib/time/periods";
import { INBOX_SEVERITY, OPEN_STATES } from "../../lib/triage/alert-record";
import { loggedPeriod } from "../../lib/view/history";

export type SuggestRequest = Pick<SuggestOptions, "fromMs" | "toMs" | "eval" | "openWeb" | "oneList">;

const RECENT_MS = 7 * DAY_MS;

export async function suggest({ db, store, settings }: Workspace, request: SuggestRequest, nowMs: number): Promise<Suggestion> {
  const suggestion = await suggestPolicy(yielding(store), {
    ...request,
    alerts: [
      ...findAlerts(db, { states: ["incident"] }, nowMs),
      ...findAlerts(db, { states: OPEN_STATES, minSeverity: INBOX_SEVERITY }, nowMs),
    ],
    refused: writeDecisionsAt(listWriteDecisions(db), nowMs).refused,
    reliedOnDays: settings.policy.relied_on_days,
  });
  const whose = request.eval === undefined ? "" : ` of the eval ${request.eval}`;
  if (suggestion.requests === 0) throw new InputError(`There is no traffic${whose} in this period to suggest a policy from.`);
  const known = [DEFAULT_SECTION, ...suggestion.policy.evals.map(({ name }) => name)];
  const unknown = request.openWeb.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new InputError(`No eval named ${unknown} has traffic here. Choose from: ${known.join(", ")}.`);
  return suggestion;
}

/** Judges past traffic by a policy together with the decisions on writes that stand now, as the proxy would from now on. */
export function replay({ db, store }: Workspace, policy: Policy, filter: EventFilter, nowMs: number): Promise<Replay> {
  return replayPolicy(yielding(store), policyEvaluator(policy, writeDecisionsAt(listWriteDecisions(db), nowMs)), filter);
}

export async function exportPolicy(
  { db, store, settings }: Workspace,
  policy: Policy,
  { format, eval: evalName }: { format: ExportFormat; eval?: string },
  nowMs: number,
): Promise<Exported> {
  const decisions = standingAt(listWriteDecisions(db), nowMs);
  if (format !== "squid") return (format === "domains" ? domainList : inspectValues)({ policy, decisions }, evalName);
  return squidFragment({
    policy,
    decisions,
    stoppedRuns: stoppedRuns(db).map(({ run }) => run),
    getWrites: await observedGetWrites(yielding(store)),
    knownRuns: await possiblyActiveRuns(store, nowMs),
    settings,
  });
}

/** A manifest can announce a run before its first request. */
async function possiblyActiveRuns(store: EventReader, nowMs: number): Promise<KnownRun[]> {
  const unfinished = (await store.runs({})).filter(({ endedMs }) => endedMs === null || endedMs >= nowMs);
  const runs = [...(await recentRuns(store, nowMs)), ...unfinished.flatMap(withEval)];
  return [...new Map(runs.map((known) => [known.run, known])).values()];
}

function withEval({ run, eval: evalName }: { run: string | null; eval: string | null }): KnownRun[] {
  return run === null || evalName === null ? [] : [{ run, eval: evalName }];
}

/** The runs in the last week of the logs. */
export async function recentRuns(store: EventReader, nowMs: number): Promise<KnownRun[]> {
  const history = loggedPeriod(await store.days(), nowMs);
  if (!history) return [];
  const filter = { fromMs: history.toMs - RECENT_MS, toMs: history.toMs };
  const rows = await store.aggregate({ filter, by: ["run", "eval"], measures: ["events"], orderBy: { key: "run" } });
  return rows.flatMap(withEval);
}

/** SQLite answers on the server's own thread. These questions ask it hundreds of times, so pages get a turn in between. */
function yielding(store: EventReader): TrafficReader {
  const pause = () => new Promise((resolve) => setImmediate(resolve));
  return {
    days: () => store.days(),
    aggregate: (query) => pause().then(() => store.aggregate(query)),
    scan: (query) => pause().then(() => store.scan(query)),
  };
}
