import { randomUUID } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { basename, extname, join, resolve } from "node:path";
import { noteBackup } from "../../db/auth/revocations";
import { markTokensInBackup } from "../../db/auth/tokens";
import { checkDatabase } from "../../db/database";
import { writeSnapshot } from "../../db/snapshot";
import { InputError } from "../../lib/errors";
import { isoTime } from "../../lib/time/periods";

/**
 * Copies the database to a new file or into a folder, and gives the copy's path.
 * It never migrates, so that the copy is of the database as it was found.
 */
export function backUp(source: string, target: string, nowMs: number): string {
  checkDatabase(source);
  const path = statSync(target, { throwIfNoEntry: false })?.isDirectory() ? join(target, datedName(source, nowMs)) : target;
  if (existsSync(path))
    throw new InputError(`${path} already exists, and a backup replaces nothing. Name a new file or a folder.`);
  const backupId = randomUUID();
  writeSnapshot(source, path, (copy) => {
    markTokensInBackup(copy, backupId);
    noteBackup(source, backupId);
  });
  return resolve(path);
}

function datedName(source: string, nowMs: number): string {
  const moment = isoTime(nowMs).replace(/[-:]|\.\d+/g, "");
  return `${basename(source, extname(source))}-${moment}.db`;
}
