import { findHeadlines } from "../../db/alerts/find-alerts";
import type { Database } from "../../db/database";
import { INBOX_SEVERITY, OPEN_STATES } from "../../lib/triage/alert-record";

const MAX_FLAGGED = 200;

/** The domains that are the subject of an open alert, the most severe first. */
export function flaggedDomains(db: Database, nowMs: number): string[] {
  const open = findHeadlines(db, { states: OPEN_STATES, minSeverity: INBOX_SEVERITY }, nowMs, MAX_FLAGGED);
  return open.flatMap(({ subject }) => (subject.type === "domain" ? [subject.name] : []));
}
