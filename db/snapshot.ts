import { renameSync, rmSync, writeFileSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { InputError } from "../lib/errors";
import { causeOf } from "./write-failure";

export const OWNER_ONLY = 0o600;

/** Copies the database as of one moment, while others go on writing. The copy takes its name only once it is whole. */
export function writeSnapshot(sourcePath: string, targetPath: string, amend?: (copy: Sqlite.Database) => void): void {
  const partialPath = `${targetPath}.partial`;
  const source = new Sqlite(sourcePath, { fileMustExist: true });
  try {
    rmSync(partialPath, { force: true });
    writeFileSync(partialPath, "", { mode: OWNER_ONLY, flag: "wx" });
    source.prepare("VACUUM INTO ?").run(partialPath);
    if (amend) {
      const copy = new Sqlite(partialPath);
      try {
        amend(copy);
      } finally {
        copy.close();
      }
    }
    renameSync(partialPath, targetPath);
  } catch (error) {
    rmSync(partialPath, { force: true });
    throw new InputError(`${targetPath}: cannot write the backup: ${causeOf(error)}`);
  } finally {
    source.close();
  }
}
