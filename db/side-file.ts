import { chownSync, existsSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { OWNER_ONLY } from "./snapshot";

export function sideFilePath(databasePath: string, extension: string): string {
  return `${realpathSync(databasePath)}.${extension}`;
}

/** Gives the path of a file beside the database, which belongs to the database's owner even if root had to create it. */
export function ensureSideFile(databasePath: string, extension: string): string {
  const path = sideFilePath(databasePath, extension);
  if (existsSync(path)) return path;
  writeFileSync(path, "", { mode: OWNER_ONLY, flag: "a" });
  const { uid, gid } = statSync(databasePath);
  if (process.getuid?.() === 0 && uid !== 0) chownSync(path, uid, gid);
  return path;
}
