import { addSession, deleteSession, tokenOfSession } from "../../db/auth/sessions";
import { type StoredToken, tokenByHash } from "../../db/auth/tokens";
import { type Identity, LOCAL_OPERATOR, sameSecret } from "../../lib/auth/identity";
import type { Period } from "../../lib/time/periods";
import { hashSecret, isValid, newSecret, type Tokens } from "./tokens";

/**
 * Who holds a token or a browser session. Besides the stored tokens there may be the one in the link that `serve` prints.
 * That one and its sessions are never stored, and end with the server.
 */
export class SignIns {
  /** When each session of the link ends, by the hash of its secret. */
  private readonly linkSessions = new Map<string, number>();

  constructor(
    private readonly tokens: Tokens,
    private readonly linkToken: string | null,
  ) {}

  isLinkToken(token: string): boolean {
    return this.linkToken !== null && sameSecret(token, this.linkToken);
  }

  holderOfToken(token: string, nowMs: number): Identity | null {
    return this.isLinkToken(token) ? LOCAL_OPERATOR : this.holderOf(tokenByHash(this.tokens.db, hashSecret(token)), nowMs);
  }

  holderOfSession(secret: string, nowMs: number): Identity | null {
    const hash = hashSecret(secret);
    const isOfLink = (this.linkSessions.get(hash) ?? 0) > nowMs;
    const holder = isOfLink ? LOCAL_OPERATOR : this.holderOf(tokenOfSession(this.tokens.db, hash, nowMs), nowMs);
    return holder && { ...holder, canSignOut: true };
  }

  /** Gives the cookie's value, which is kept nowhere. */
  startSession(holder: Identity, { fromMs, toMs }: Period): string {
    const secret = newSecret();
    if (holder === LOCAL_OPERATOR) this.linkSessions.set(hashSecret(secret), toMs);
    else addSession(this.tokens.db, { secretSha256: hashSecret(secret), tokenName: holder.name, expiresMs: toMs }, fromMs);
    return secret;
  }

  endSession(secret: string): void {
    if (!this.linkSessions.delete(hashSecret(secret))) deleteSession(this.tokens.db, hashSecret(secret));
  }

  private holderOf(token: StoredToken | undefined, nowMs: number): Identity | null {
    return token && isValid(this.tokens, token, nowMs) ? { name: token.name, role: token.role, named: true } : null;
  }
}
