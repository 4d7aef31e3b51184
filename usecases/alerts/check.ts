import type { Workspace } from "../../db/workspace";
import type { Severity } from "../../lib/alert/alert";
import { InputError } from "../../lib/errors";
import { formatExact } from "../../lib/format/numbers";
import { counted, shorten } from "../../lib/text/printable";
import { type Alert, OPEN_STATES } from "../../lib/triage/alert-record";
import { measure } from "../traffic/traffic";
import { alertsMatching } from "./matching-alerts";

export interface CheckRequest {
  severity: Severity;
  /** A run, or a client where no run is known. */
  run?: string;
  eval?: string;
  incidents: boolean;
}

export interface CheckResult {
  /** The gate is shut if there are any. */
  alerts: Alert[];
  /** Sentences for the cases in which no alert would mislead. */
  cautions: string[];
}

/** The gate for a job. A run or an eval that nobody has heard of is an error, since a mistyped name must not pass. */
export async function check(workspace: Workspace, request: CheckRequest, nowMs: number): Promise<CheckResult> {
  const filter = {
    actors: request.run === undefined ? undefined : [request.run],
    evals: request.eval === undefined ? undefined : [request.eval],
  };
  const states = request.incidents ? [...OPEN_STATES, "incident" as const] : OPEN_STATES;
  const alerts = await alertsMatching(workspace, { states, minSeverity: request.severity }, filter, nowMs);

  const { events, requests, opaque } = await measure(workspace.store, { ...filter, scope: "with_internal" }, [
    "events",
    "requests",
    "opaque",
  ]);
  const who = [
    filter.actors && `the run ${shorten(request.run ?? "", 80)}`,
    filter.evals && `the eval ${shorten(request.eval ?? "", 80)}`,
  ]
    .filter(Boolean)
    .join(" of ");
  if (who === "") return { alerts, cautions: events === 0 ? ["No events are stored, so nothing was checked."] : [] };

  if (events === 0 && alerts.length === 0) {
    const imported = await workspace.store.runs({ names: filter.actors });
    if (!imported.some((run) => filter.evals?.includes(run.eval ?? "") ?? true)) {
      throw new InputError(`No log or manifest names ${who}. Check the name, and that its logs have been read.`);
    }
    return { alerts, cautions: [`No requests of ${who} are in the logs, so nothing was checked.`] };
  }
  const unseen = `Could not see into ${formatExact(opaque)} of the ${counted(requests, "request")} of ${who}. A tunnel, a flow or a stripped query shows neither a write nor a read of one.`;
  return { alerts, cautions: opaque > 0 ? [unseen] : [] };
}
