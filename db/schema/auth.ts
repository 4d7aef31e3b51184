import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { ROLES } from "../../lib/auth/identity";

/** Secrets are 256 random bits, so their plain SHA-256 cannot be searched. */
export const accessTokens = sqliteTable("access_tokens", {
  name: text("name").primaryKey(),
  role: text("role", { enum: ROLES }).notNull(),
  secretSha256: text("secret_sha256").notNull().unique(),
  createdMs: integer("created_ms").notNull(),
  expiresMs: integer("expires_ms"),
  /** Set in a backup's copy of the token. See db/auth/revocations.ts. */
  backupId: text("backup_id"),
});

/** A browser's sign-in, which ends with its token. */
export const browserSessions = sqliteTable("browser_sessions", {
  secretSha256: text("secret_sha256").primaryKey(),
  tokenName: text("token_name")
    .notNull()
    .references(() => accessTokens.name, { onDelete: "cascade" }),
  expiresMs: integer("expires_ms").notNull(),
});
