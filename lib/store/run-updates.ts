import type { RunInfo } from "../run/run";
import type { Period } from "../time/periods";

/** A later import fills in or replaces fields, and never blanks one. */
export function mergeRunInfo(stored: RunInfo, update: RunInfo): RunInfo {
  return {
    run: stored.run,
    eval: update.eval ?? stored.eval,
    task: update.task ?? stored.task,
    model: update.model ?? stored.model,
    clientIp: update.clientIp ?? stored.clientIp,
    startedMs: update.startedMs ?? stored.startedMs,
    endedMs: update.endedMs ?? stored.endedMs,
    score: update.score ?? stored.score,
    transcript: update.transcript ?? stored.transcript,
  };
}

/** The time in which a run bears on events: by its address, or as a reason to expect some. A missing end leaves that side open. */
export function runPeriod({ clientIp, startedMs, endedMs }: RunInfo): Period | null {
  if (clientIp === null && startedMs === null) return null;
  return { fromMs: startedMs ?? 0, toMs: endedMs === null ? Number.MAX_SAFE_INTEGER : endedMs + 1 };
}
