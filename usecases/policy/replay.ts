import { listWriteDecisions } from "../../db/policy/write-decisions";
import type { Workspace } from "../../db/workspace";
import type { EventFilter } from "../../lib/filter/filter";
import type { Policy } from "../../lib/policy/policy";
import { type Replay, replayPolicy } from "../../lib/policy/replay";
import { writeDecisionsAt } from "../../lib/policy/write-decision";
import { yielding } from "./traffic";

/** Evaluates past traffic by a policy together with the decisions on writes that stand now, as the proxy would from now on. */
export function replay({ db, store, settings }: Workspace, policy: Policy, filter: EventFilter, nowMs: number): Promise<Replay> {
  return replayPolicy(yielding(store), { policy, decisions: writeDecisionsAt(listWriteDecisions(db), nowMs), settings }, filter);
}
