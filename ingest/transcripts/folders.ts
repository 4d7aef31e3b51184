// Harnesses keep other files beside their transcripts. This knows their folders by the names in them, so that those files raise no
// errors, and so that nothing that an agent wrote is taken for a log.
import { existsSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";

const SIGN_OF_HARNESS =
  /\.eval$|^(?:logs|eval-set|sessions|sessions-index|openclaw)\.json$|^(?:trial|job)\.log$|^(?:state\.db|openclaw-agent\.sqlite|subagents)$|^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\.jsonl$/;
const NO_TRANSCRIPT =
  /^(?:artifacts|verifier|episode-\d+|tool-results|memory|file-history|workspace|node_modules|(?:trial|job)\.log|(?:config|result|auth[\w-]*)\.json|history\.jsonl)$|\.(?:md|lock|meta\.json|sqlite-wal|sqlite-shm)$/;

export function isHarnessFolder(names: readonly string[]): boolean {
  const has = (...wanted: string[]) => wanted.some((name) => names.includes(name));
  const isHarbor =
    has("config.json", "result.json") && has("agent", "steps", "result.json") && has("agent", "steps", "config.json");
  const isHome =
    (has("sessions") && has("config.toml", "auth.json")) || (has("projects") && has("settings.json", "history.jsonl"));
  return isHarbor || isHome || names.some((name) => SIGN_OF_HARNESS.test(name));
}

/** Whether to leave out a file or a folder that lies in a harness's folder, however deep. */
export function isBesideTranscripts(folder: string, name: string): boolean {
  // A trial also keeps the agent's own transcript, which its trajectory restates.
  const isInTrial = basename(folder) === "agent" && trialResultOf(join(folder, name)) !== null;
  return NO_TRANSCRIPT.test(name) || (isInTrial && !/\.json(?:\.gz|\.zst)?$/.test(name));
}

/** Where a Harbor trial has or will have its result, given the path of a file of its agent's. */
export function trialResultOf(path: string): string | null {
  const [, trial] = /^(.*?)(?:[\\/]steps[\\/][^\\/]+)?[\\/]agent[\\/][^\\/]+$/.exec(path) ?? [];
  const isTrial = trial !== undefined && ["config.json", "result.json"].some((name) => existsSync(join(trial, name)));
  return isTrial ? join(trial, "result.json") : null;
}

/** Changes with the other file that a transcript depends on: a trial's result, or a database's write-ahead log. */
export function companionVersion(path: string): string {
  const companion = /\.(?:db|sqlite3?)$/.test(path) ? `${path}-wal` : basename(dirname(path)) === "agent" && trialResultOf(path);
  const stats = companion ? statSync(companion, { throwIfNoEntry: false }) : undefined;
  return stats?.size ? `${stats.size}:${stats.mtimeMs}` : "";
}
