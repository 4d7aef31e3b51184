/** What a manifest or an Inspect log says about a run. A later import fills in or replaces fields, and never blanks one. */
export interface RunInfo {
  run: string;
  eval: string | null;
  task: string | null;
  model: string | null;
  clientIp: string | null;
  startedMs: number | null;
  endedMs: number | null;
  /** From its first scorer, or its reward. */
  score: number | null;
  /** The route of the run's transcript in Inspect's viewer, from `#/logs/` on. */
  transcript: string | null;
}

export function runInfo(run: string, known: Partial<RunInfo> = {}): RunInfo {
  const unknown = { eval: null, task: null, model: null, clientIp: null, startedMs: null, endedMs: null };
  return { run, ...unknown, score: null, transcript: null, ...known };
}
