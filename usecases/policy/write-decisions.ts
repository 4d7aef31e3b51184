import { addWriteDecision, listWriteDecisions } from "../../db/policy/write-decisions";
import type { Workspace } from "../../db/workspace";
import { InputError } from "../../lib/errors";
import { isListableHost } from "../../lib/policy/rule";
import { hasExpired, MAX_EXPIRY_DAYS, standingAt, type WriteDecision } from "../../lib/policy/write-decision";
import { DAY_MS } from "../../lib/time/periods";

type Decisions = Pick<Workspace, "db">;

/** Newest first. */
export function standingDecisions({ db }: Decisions, nowMs: number): WriteDecision[] {
  return standingAt(listWriteDecisions(db), nowMs).sort((a, b) => b.atMs - a.atMs);
}

/** The last word on a domain, which may have expired. Null where there is none, or it was withdrawn. */
export function lastDecisionOn({ db }: Decisions, domain: string, nowMs: number): (WriteDecision & { expired: boolean }) | null {
  const last = listWriteDecisions(db, domain).at(-1);
  return last && last.decision !== "withdrawn" ? { ...last, expired: hasExpired(last, nowMs) } : null;
}

/** A refusal may stand for good, and an approval may not. */
export function decideWrites({ db }: Decisions, request: Omit<WriteDecision, "expiresMs"> & { days: number | null }): void {
  const { days, ...decision } = request;
  if (!isListableHost(decision.domain)) throw new InputError("This is not a name or address that a proxy rule can hold.");
  if (decision.reason.trim() === "") throw new InputError("Give a reason.");
  const validDays = days !== null && Number.isInteger(days) && days >= 1 && days <= MAX_EXPIRY_DAYS;
  if (days === null ? decision.decision === "approved" : !validDays) {
    throw new InputError(`Choose an expiry of 1 to ${MAX_EXPIRY_DAYS} days.`);
  }
  const expiresMs = days === null || decision.decision === "withdrawn" ? null : decision.atMs + days * DAY_MS;
  addWriteDecision(db, { ...decision, expiresMs });
}
