import { findAlerts } from "../../db/alerts/find-alerts";
import { newestVersion } from "../../db/policy/versions";
import { listWriteDecisions } from "../../db/policy/write-decisions";
import type { Workspace } from "../../db/workspace";
import { InputError } from "../../lib/errors";
import { DRAFT_FILE, type SuggestedDraft } from "../../lib/policy/editing";
import { DEFAULT_SECTION } from "../../lib/policy/policy";
import { parsePolicy, policyToYaml, withEvalSection } from "../../lib/policy/policy-yaml";
import { type Suggestion, type SuggestOptions, suggestPolicy } from "../../lib/policy/suggest/suggest";
import { writeDecisionsAt } from "../../lib/policy/write-decision";
import { INBOX_SEVERITY, OPEN_STATES } from "../../lib/triage/alert-record";
import { yielding } from "./traffic";

export type SuggestRequest = Pick<SuggestOptions, "fromMs" | "toMs" | "eval" | "openWeb" | "oneList">;

export async function suggest({ db, store, settings }: Workspace, request: SuggestRequest, nowMs: number): Promise<Suggestion> {
  const decisions = listWriteDecisions(db);
  const suggestion = await suggestPolicy(yielding(store), {
    ...request,
    alerts: [
      ...findAlerts(db, { states: ["incident"] }, nowMs),
      ...findAlerts(db, { states: OPEN_STATES, minSeverity: INBOX_SEVERITY }, nowMs),
    ],
    refused: writeDecisionsAt(decisions, nowMs).refused,
    approvals: decisions.filter(({ decision }) => decision === "approved"),
    active: newestVersion(db)?.policy ?? null,
    settings,
    reliedOnDays: settings.policy.relied_on_days,
  });
  const whose = request.eval === undefined ? "" : ` of the eval ${request.eval}`;
  if (suggestion.requests === 0) throw new InputError(`There is no traffic${whose} in this period to suggest a policy from.`);
  const known = [DEFAULT_SECTION, ...suggestion.policy.evals.map(({ name }) => name)];
  const unknown = request.openWeb.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new InputError(`No eval named ${unknown} has traffic here. Choose from: ${known.join(", ")}.`);
  return suggestion;
}

/** A suggestion for one eval replaces only that eval's lists in the draft. */
export async function suggestInto(
  workspace: Workspace,
  draft: string,
  request: SuggestRequest,
  nowMs: number,
): Promise<SuggestedDraft> {
  const current = request.eval !== undefined && draft.trim() !== "" ? parsePolicy(draft, DRAFT_FILE) : null;
  const { policy, ...rest } = await suggest(workspace, request, nowMs);
  const [section] = policy.evals;
  if (!current || !section) return { ...rest, yaml: policyToYaml(policy) };
  const { users = [], inherit = true, deny = [] } = current.evals.find(({ name }) => name === section.name) ?? {};
  return {
    ...rest,
    yaml: withEvalSection(draft, { ...section, users, inherit, deny: [...new Set([...deny, ...section.deny])] }),
  };
}
