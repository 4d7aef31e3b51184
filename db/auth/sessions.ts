import { and, eq, gt, lte } from "drizzle-orm";
import type { Period } from "../../lib/time/periods";
import type { Database } from "../database";
import { accessTokens, browserSessions } from "../schema/auth";
import { hashSecret, newSecret } from "./secrets";
import { type AccessToken, TOKEN_COLUMNS, tokenValidAt } from "./tokens";

/** Gives the cookie's value, which is stored nowhere. */
export function startSession(db: Database, tokenName: string, lifetime: Period): string {
  const secret = newSecret();
  db.delete(browserSessions).where(lte(browserSessions.expiresMs, lifetime.fromMs)).run();
  db.insert(browserSessions)
    .values({ secretSha256: hashSecret(secret), tokenName, expiresMs: lifetime.toMs })
    .run();
  return secret;
}

export function tokenOfSession(db: Database, secret: string, nowMs: number): AccessToken | undefined {
  return db
    .select(TOKEN_COLUMNS)
    .from(browserSessions)
    .innerJoin(accessTokens, eq(accessTokens.name, browserSessions.tokenName))
    .where(and(eq(browserSessions.secretSha256, hashSecret(secret)), gt(browserSessions.expiresMs, nowMs), tokenValidAt(nowMs)))
    .get();
}

export function endSession(db: Database, secret: string): void {
  db.delete(browserSessions)
    .where(eq(browserSessions.secretSha256, hashSecret(secret)))
    .run();
}
