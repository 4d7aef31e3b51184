"use server";

import { z } from "zod";
import { adoptPolicy, newestVersion, withdrawPolicy } from "../../db/policy/versions";
import { type ActionResult, attempt, MAX_REASON_LENGTH } from "../../lib/action-result";
import { InputError } from "../../lib/errors";
import { diffPolicies, groupChanges } from "../../lib/policy/diff";
import { DRAFT_FILE, type DraftReview, type SuggestedDraft, type SuggestShape } from "../../lib/policy/editing";
import { parsePolicy, policyToYaml, withEvalSection } from "../../lib/policy/policy-yaml";
import { type ReplayDigest, replayDigest } from "../../lib/policy/replay";
import { parseFilter } from "../../lib/view/filter-params";
import { replay, suggest } from "../../usecases/policy/queries";
import { requireReviewer } from "../identity";
import { getWorkspace } from "../workspace";

const CHANGES_SHOWN = 8;

const draftSchema = z.string();
const trafficSchema = z.object({ from: z.string(), to: z.string(), eval: z.string() });
const shapeSchema = z.object({ openWeb: z.array(z.string()), oneList: z.boolean().optional() });
const revisionSchema = z.object({ note: z.string().trim().max(MAX_REASON_LENGTH), basedOn: z.int() });

type Traffic = z.input<typeof trafficSchema>;
type Revision = z.input<typeof revisionSchema>;

export async function reviewDraftAction(draft: string): Promise<ActionResult<DraftReview>> {
  await requireReviewer();
  const { db } = await getWorkspace();
  return attempt(() => {
    const newest = newestVersion(db);
    const changes = diffPolicies(newest?.policy ?? null, policyOf(draft));
    return { changes: groupChanges(changes, CHANGES_SHOWN), against: newest?.version ?? 0 };
  });
}

export async function replayDraftAction(draft: string, traffic: Traffic): Promise<ActionResult<ReplayDigest>> {
  await requireReviewer();
  const workspace = await getWorkspace();
  return attempt(async () => replayDigest(await replay(workspace, policyOf(draft), filterOf(traffic), Date.now())));
}

/** A suggestion for one eval replaces only that eval's lists in the draft. */
export async function suggestDraftAction(
  draft: string,
  traffic: Traffic,
  shape: SuggestShape,
): Promise<ActionResult<SuggestedDraft>> {
  await requireReviewer();
  const workspace = await getWorkspace();
  return attempt(async () => {
    const { fromMs, toMs, evals } = filterOf(traffic);
    const current = evals && draft.trim() !== "" ? policyOf(draft) : null;
    const request = { fromMs, toMs, eval: evals?.[0], ...shapeSchema.parse(shape) };
    const { policy, ...rest } = await suggest(workspace, request, Date.now());
    const [section] = policy.evals;
    if (!current || !section) return { ...rest, yaml: policyToYaml(policy) };
    const { users = [], inherit = true, deny = [] } = current.evals.find(({ name }) => name === section.name) ?? {};
    return {
      ...rest,
      yaml: withEvalSection(draft, { ...section, users, inherit, deny: [...new Set([...deny, ...section.deny])] }),
    };
  });
}

export async function adoptDraftAction(draft: string, revision: Revision): Promise<ActionResult<unknown>> {
  const author = await requireReviewer();
  const { db } = await getWorkspace();
  return attempt(() =>
    adoptPolicy(db, draftSchema.parse(draft), DRAFT_FILE, { ...revisionSchema.parse(revision), author, nowMs: Date.now() }),
  );
}

export async function withdrawPolicyAction(revision: Revision): Promise<ActionResult<unknown>> {
  const author = await requireReviewer();
  const { db } = await getWorkspace();
  return attempt(() => withdrawPolicy(db, { ...revisionSchema.parse(revision), author, nowMs: Date.now() }));
}

function policyOf(draft: string) {
  return parsePolicy(draftSchema.parse(draft), DRAFT_FILE);
}

function filterOf(traffic: Traffic) {
  const { filter, problems } = parseFilter(trafficSchema.parse(traffic));
  if (problems.length > 0) throw new InputError(problems.join("\n"));
  return filter;
}
