import { and, eq, getTableColumns, gt, lte } from "drizzle-orm";
import type { Database } from "../database";
import { accessTokens, browserSessions } from "../schema/auth";
import type { StoredToken } from "./tokens";

export function addSession(db: Database, session: typeof browserSessions.$inferInsert, nowMs: number): void {
  db.delete(browserSessions).where(lte(browserSessions.expiresMs, nowMs)).run();
  db.insert(browserSessions).values(session).run();
}

export function tokenOfSession(db: Database, secretSha256: string, nowMs: number): StoredToken | undefined {
  return db
    .select(getTableColumns(accessTokens))
    .from(browserSessions)
    .innerJoin(accessTokens, eq(accessTokens.name, browserSessions.tokenName))
    .where(and(eq(browserSessions.secretSha256, secretSha256), gt(browserSessions.expiresMs, nowMs)))
    .get();
}

export function deleteSession(db: Database, secretSha256: string): void {
  db.delete(browserSessions).where(eq(browserSessions.secretSha256, secretSha256)).run();
}
