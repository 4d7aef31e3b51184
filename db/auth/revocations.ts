// A restored backup knows nothing of what was revoked after it was made, so revocations are also kept in a file beside the
// database. The file names each backup as well. If it does not name the one that a token came from, as on another machine,
// nothing can tell whether that token was revoked, and it is not accepted.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import type { Database } from "../database";
import { ensureSideFile, sideFilePath } from "../side-file";
import type { StoredToken } from "./tokens";

export type Standing = "valid" | "revoked" | "unconfirmed";

const EXTENSION = "revocations";

export function noteRevoked(databasePath: string, secretSha256: string): void {
  append(databasePath, `revoked ${secretSha256}`);
}

export function noteBackup(databasePath: string, backupId: string): void {
  append(databasePath, `backup ${backupId}`);
}

export function standingOf({ $client }: Database, token: Pick<StoredToken, "secretSha256" | "backupId">): Standing {
  if ($client.memory) return "valid";
  const path = sideFilePath($client.name, EXTENSION);
  const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n") : [];
  if (lines.includes(`revoked ${token.secretSha256}`)) return "revoked";
  return token.backupId === null || lines.includes(`backup ${token.backupId}`) ? "valid" : "unconfirmed";
}

/** Each line starts afresh, in case a full disk cut the last one short. */
function append(databasePath: string, line: string): void {
  appendFileSync(ensureSideFile(databasePath, EXTENSION), `\n${line}`, { flush: true });
}
