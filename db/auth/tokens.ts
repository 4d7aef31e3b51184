import { and, eq, gt, isNull, or, type SQL } from "drizzle-orm";
import type { Role } from "../../lib/auth/identity";
import { InputError } from "../../lib/errors";
import type { Database } from "../database";
import { accessTokens } from "../schema/auth";
import { hashSecret, newSecret } from "./secrets";

export interface AccessToken {
  name: string;
  role: Role;
  createdMs: number;
  expiresMs: number | null;
}

/** Lets a secret scanner, or a person, recognise a token that has leaked. */
const TOKEN_PREFIX = "egs_";

export const TOKEN_COLUMNS = {
  name: accessTokens.name,
  role: accessTokens.role,
  createdMs: accessTokens.createdMs,
  expiresMs: accessTokens.expiresMs,
};

export function tokenValidAt(nowMs: number): SQL | undefined {
  return or(isNull(accessTokens.expiresMs), gt(accessTokens.expiresMs, nowMs));
}

/** Gives the secret, which is stored nowhere. */
export function createToken(db: Database, token: AccessToken): string {
  const secret = TOKEN_PREFIX + newSecret();
  const { changes } = db
    .insert(accessTokens)
    .values({ ...token, secretSha256: hashSecret(secret) })
    .onConflictDoNothing()
    .run();
  if (changes === 0)
    throw new InputError(`There is already a token named ${token.name}. Revoke it first, or choose another name.`);
  return secret;
}

export function listTokens(db: Database): AccessToken[] {
  return db.select(TOKEN_COLUMNS).from(accessTokens).orderBy(accessTokens.name).all();
}

export function revokeToken(db: Database, name: string): void {
  const { changes } = db.delete(accessTokens).where(eq(accessTokens.name, name)).run();
  if (changes === 0) throw new InputError(`There is no token named ${name}.`);
}

export function hasValidToken(db: Database, nowMs: number): boolean {
  return db.select(TOKEN_COLUMNS).from(accessTokens).where(tokenValidAt(nowMs)).get() !== undefined;
}

export function findToken(db: Database, secret: string, nowMs: number): AccessToken | undefined {
  return db
    .select(TOKEN_COLUMNS)
    .from(accessTokens)
    .where(and(eq(accessTokens.secretSha256, hashSecret(secret)), tokenValidAt(nowMs)))
    .get();
}
