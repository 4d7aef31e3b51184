import { eq } from "drizzle-orm";
import type { WriteDecision } from "../../lib/policy/write-decision";
import type { Database } from "../database";
import { writeDecisions } from "../schema/policy";

/** Oldest first, for one domain or all. */
export function listWriteDecisions(db: Database, domain?: string): WriteDecision[] {
  const selection = domain === undefined ? undefined : eq(writeDecisions.domain, domain);
  return db.select().from(writeDecisions).where(selection).orderBy(writeDecisions.id).all();
}

export function addWriteDecision(db: Database, decision: WriteDecision): void {
  db.insert(writeDecisions).values(decision).run();
}
