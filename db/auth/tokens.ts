import type Sqlite from "better-sqlite3";
import { eq } from "drizzle-orm";
import type { Database } from "../database";
import { accessTokens } from "../schema/auth";

export type StoredToken = typeof accessTokens.$inferSelect;

export function storedTokens(db: Database): StoredToken[] {
  return db.select().from(accessTokens).orderBy(accessTokens.name).all();
}

export function tokenByHash(db: Database, secretSha256: string): StoredToken | undefined {
  return db.select().from(accessTokens).where(eq(accessTokens.secretSha256, secretSha256)).get();
}

export function addToken(db: Database, token: typeof accessTokens.$inferInsert): void {
  db.insert(accessTokens).values(token).run();
}

/** Its browser sessions go with it. */
export function deleteToken(db: Database, name: string): void {
  db.delete(accessTokens).where(eq(accessTokens.name, name)).run();
}

/** Sessions are left out of a backup, or restoring it would undo a sign-out. The copy may be of a format without the mark. */
export function markTokensInBackup(copy: Sqlite.Database, backupId: string): void {
  const columns = copy.prepare("SELECT name FROM pragma_table_info('access_tokens')").pluck().all();
  if (columns.length > 0) copy.exec("DELETE FROM browser_sessions");
  if (columns.includes("backup_id")) copy.prepare("UPDATE access_tokens SET backup_id = ? WHERE backup_id IS NULL").run(backupId);
}
