import { readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { messageOf } from "../../lib/errors";

export const STANDARD_INPUT = "-";

export interface Input {
  /** As the user would write it. */
  path: string;
  absolutePath: string;
  /** Null for standard input, and where there is an `error`. */
  stats: Stats | null;
  error?: string;
}

/** Lie beside logs without being any: Squid's own diagnostics, hidden files, and databases such as ours. */
const NOT_A_LOG = /^(?:\.|(?:cache|store)\.log|netdb\.state$)|\.(?:pid|db|db-wal|db-shm|db\.lock(?:-journal)?)$/;

const PLAIN_CAUSES: Record<string, string> = {
  ENOENT: "there is no such file or folder",
  EACCES: "this user may not read it",
};

export function causeOf(error: unknown): string {
  const message = messageOf(error);
  return PLAIN_CAUSES[message.split(":")[0] ?? ""] ?? message;
}

/** The files that some paths name. Those of a folder come oldest first, so that rotated logs are read in order. */
export function listInputs(paths: readonly string[]): Input[] {
  const visited = new Set<string>();
  return paths.flatMap((path) => {
    if (path === STANDARD_INPUT) return [{ path, absolutePath: path, stats: null }];
    return expand(path, visited).sort((a, b) => (a.stats?.mtimeMs ?? 0) - (b.stats?.mtimeMs ?? 0));
  });
}

function expand(path: string, visited: Set<string>): Input[] {
  const absolutePath = resolve(path);
  try {
    const stats = statSync(path);
    if (!stats.isDirectory()) return [{ path, absolutePath, stats }];
    const folder = realpathSync(path);
    if (visited.has(folder)) return [];
    visited.add(folder);
    return readdirSync(path)
      .filter((name) => !NOT_A_LOG.test(name))
      .sort()
      .flatMap((name) => expand(join(path, name), visited))
      .filter((input) => input.stats?.isFile() ?? true);
  } catch (error) {
    return [{ path, absolutePath, stats: null, error: causeOf(error) }];
  }
}
