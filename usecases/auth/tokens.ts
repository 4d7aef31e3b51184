import { createHash, randomBytes } from "node:crypto";
import { noteRevoked, standingOf } from "../../db/auth/revocations";
import { addToken, deleteToken, type StoredToken, storedTokens } from "../../db/auth/tokens";
import { makeCommitsDurable } from "../../db/database";
import { inTransaction } from "../../db/transaction";
import type { Workspace } from "../../db/workspace";
import { InputError } from "../../lib/errors";

export type Tokens = Pick<Workspace, "db">;
export type AccessToken = Pick<StoredToken, "name" | "role" | "createdMs" | "expiresMs">;

/** Lets a secret scanner, or a person, recognise a token that has leaked. */
const TOKEN_PREFIX = "egs_";

export function newSecret(): string {
  return randomBytes(32).toString("base64url");
}

export function hashSecret(secret: string): string {
  return createHash("sha256").update(secret).digest("hex");
}

/** Gives the secret, which is stored nowhere. It replaces a token of that name which came from a backup and does not work. */
export function createToken({ db }: Tokens, token: AccessToken): string {
  const secret = TOKEN_PREFIX + newSecret();
  inTransaction(db, () => {
    const namesake = storedTokens(db).find(({ name }) => name === token.name);
    if (namesake && standingOf(db, namesake) === "valid") {
      throw new InputError(`There is already a token named ${token.name}. Revoke it first, or choose another name.`);
    }
    deleteToken(db, token.name);
    addToken(db, { ...token, secretSha256: hashSecret(secret) });
  });
  return secret;
}

/** `unconfirmed` marks a token from a backup, where nothing can tell whether it was revoked since. */
export function listTokens({ db }: Tokens): (AccessToken & { unconfirmed: boolean })[] {
  return storedTokens(db).flatMap((token) => {
    const { name, role, createdMs, expiresMs } = token;
    const standing = standingOf(db, token);
    return standing === "revoked" ? [] : [{ name, role, createdMs, expiresMs, unconfirmed: standing === "unconfirmed" }];
  });
}

export function revokeToken({ db }: Tokens, name: string): void {
  const token = storedTokens(db).find((stored) => stored.name === name);
  if (!token) throw new InputError(`There is no token named ${name}.`);
  makeCommitsDurable(db);
  // In this order, a failure in between leaves the token revoked, and no backup can revive it.
  if (!db.$client.memory) noteRevoked(db.$client.name, token.secretSha256);
  deleteToken(db, name);
}

export function isValid({ db }: Tokens, token: StoredToken, nowMs: number): boolean {
  return (token.expiresMs === null || token.expiresMs > nowMs) && standingOf(db, token) === "valid";
}

export function hasValidToken(tokens: Tokens, nowMs: number): boolean {
  return storedTokens(tokens.db).some((token) => isValid(tokens, token, nowMs));
}
