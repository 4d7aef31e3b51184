import type { RunEvidence } from "../event/event";
import type { LogRecord } from "../event/log-record";
import type { RunSettings } from "./settings";

export interface RunIdentity {
  run: string;
  evidence: RunEvidence;
  /** The run that the client's header named, where better evidence contradicts it. */
  claimedRun?: string;
  /** The logged user name, where it is not the run's name. */
  user?: string;
}

export interface RunContext {
  settings: { runs: RunSettings };
  /** The log file's path. */
  path: string;
  /** The value of `--run`. */
  flagRun?: string | null;
}

/** The group called `run`, or else the first one. */
function runIn(text: string, pattern: RegExp): string | null {
  const match = pattern.exec(text);
  return (match?.groups?.run ?? match?.[1]) || null;
}

/** The run that `runs.path_pattern` finds in a log file's path. */
export function runOfPath(path: string, { path_pattern }: RunSettings): string | null {
  return path_pattern === undefined ? null : runIn(path.replaceAll("\\", "/"), new RegExp(path_pattern));
}

/**
 * Names the run of each record of one file. What the operator says comes first, then what the infrastructure logged.
 * A header comes last, since an agent can send any.
 */
export function createRunIdentifier({ settings, path, flagRun }: RunContext): (record: LogRecord) => RunIdentity | null {
  const { pod_label: podLabel, user_pattern } = settings.runs;
  const userPattern = user_pattern === undefined ? null : new RegExp(user_pattern);
  const pathRun = runOfPath(path, settings.runs);

  function trustedIdentity({ user, statedRun, labels }: LogRecord): RunIdentity | null {
    if (flagRun) return { run: flagRun, evidence: "flag" };
    if (statedRun) return { run: statedRun.run, evidence: "field" };
    const userRun = user !== null && userPattern ? runIn(user, userPattern) : user;
    if (userRun && (userPattern || !pathRun)) return { run: userRun, evidence: "user" };
    const labelRun = labels && Object.hasOwn(labels, podLabel) ? labels[podLabel] : undefined;
    if (labelRun) return { run: labelRun, evidence: "label" };
    return pathRun ? { run: pathRun, evidence: "path" } : null;
  }

  return (record) => {
    const { headerRun, user } = record;
    const identity = trustedIdentity(record) ?? (headerRun === null ? null : { run: headerRun, evidence: "header" as const });
    if (identity === null) return null;
    const named: RunIdentity = user === null || (user === identity.run && !userPattern) ? identity : { ...identity, user };
    return headerRun === null || headerRun === identity.run || headerRun === user ? named : { ...named, claimedRun: headerRun };
  };
}
