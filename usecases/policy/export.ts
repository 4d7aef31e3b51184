import { currentStops } from "../../db/policy/run-stops";
import { listWriteDecisions } from "../../db/policy/write-decisions";
import type { Workspace } from "../../db/workspace";
import { distinct } from "../../lib/collections";
import { domainList, inspectValues } from "../../lib/policy/export/domain-list";
import type { Exported, ExportFormat } from "../../lib/policy/export/export-input";
import { observedGetWrites } from "../../lib/policy/export/get-writes";
import { squidFragment } from "../../lib/policy/export/squid";
import { userNameWarnings } from "../../lib/policy/export/squid-users";
import { type Policy, unknownMethodWarnings } from "../../lib/policy/policy";
import { configuredUser, findUsers } from "../../lib/policy/user-pattern";
import { standingAt } from "../../lib/policy/write-decision";
import type { EventReader } from "../../lib/store/event-store";
import { DAY_MS } from "../../lib/time/periods";
import { loggedPeriod } from "../../lib/view/history";
import { yielding } from "./traffic";

const RECENT_MS = 7 * DAY_MS;

interface PlacedRun {
  run: string;
  eval: string;
}

export async function exportPolicy(
  { db, store, settings }: Workspace,
  policy: Policy,
  { format, eval: evalName }: { format: ExportFormat; eval?: string },
  nowMs: number,
): Promise<Exported> {
  const decisions = standingAt(listWriteDecisions(db), nowMs);
  if (format !== "squid") return (format === "domains" ? domainList : inspectValues)({ policy, decisions }, evalName);

  const reader = yielding(store);
  const stopped = currentStops(db).map(({ run }) => run);
  const active = policy.evals.length > 0 ? await possiblyActiveRuns(store, nowMs) : [];
  const users = await findUsers(reader, settings, distinct([...stopped, ...active.map(({ run }) => run)]));
  // A rule for a user that several runs share would hit them all.
  const ownUser = (run: string) => (users.get(run)?.isOwn ? (users.get(run)?.name ?? null) : null);
  const stoppedRuns = stopped.map((run) => ({ run, user: ownUser(run) }));
  const knownRuns = active.flatMap(({ run, eval: name }) => {
    const user = ownUser(run);
    return user === null ? [] : [{ user, eval: name }];
  });
  return squidFragment({ policy, decisions, stoppedRuns, getWrites: await observedGetWrites(reader), knownRuns, settings });
}

/** What to mend before exporting Squid's rules. It reads no events, so it is quick enough for a page, which the export is not. */
export async function squidWarnings({ store, settings }: Workspace, policy: Policy, nowMs: number): Promise<string[]> {
  const knownRuns = (await recentRuns(store, nowMs)).flatMap(({ run, eval: name }) => {
    const user = configuredUser(settings, run);
    return user === null ? [] : [{ user, eval: name }];
  });
  return [...unknownMethodWarnings(policy), ...userNameWarnings({ policy, settings, knownRuns })];
}

/** A manifest can announce a run before its first request. */
async function possiblyActiveRuns(store: EventReader, nowMs: number): Promise<PlacedRun[]> {
  const unfinished = (await store.runs({})).filter(({ endedMs }) => endedMs === null || endedMs >= nowMs);
  const runs = [...(await recentRuns(store, nowMs)), ...unfinished.flatMap(withEval)];
  return [...new Map(runs.map((known) => [known.run, known])).values()];
}

function withEval({ run, eval: evalName }: { run: string | null; eval: string | null }): PlacedRun[] {
  return run === null || evalName === null ? [] : [{ run, eval: evalName }];
}

/** The runs in the last week of the logs. */
async function recentRuns(store: EventReader, nowMs: number): Promise<PlacedRun[]> {
  const history = loggedPeriod(await store.days(), nowMs);
  if (!history) return [];
  const filter = { fromMs: history.toMs - RECENT_MS, toMs: history.toMs };
  const rows = await store.aggregate({ filter, by: ["run", "eval"], measures: ["events"], orderBy: { key: "run" } });
  return rows.flatMap(withEval);
}
