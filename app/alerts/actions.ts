"use server";

import { refresh } from "next/cache";
import { z } from "zod";
import { type ActionResult, attempt } from "../../lib/action-result";
import { decisionSchema, parseRequest, suppressionSchema, type TriageResult } from "../../lib/triage/requests";
import { decide, liftSuppression, renewSuppression, suppress, undo } from "../../usecases/alerts/decide";
import { requireReviewer } from "../identity";
import { getWorkspace } from "../workspace";

export async function decideAction(request: z.input<typeof decisionSchema>): Promise<ActionResult<TriageResult>> {
  const author = await requireReviewer();
  const workspace = await getWorkspace();
  return attempt(() => decide(workspace, parseRequest(decisionSchema, request), { author, nowMs: Date.now() })).finally(refresh);
}

export async function undoAction(batch: string): Promise<ActionResult<TriageResult>> {
  const author = await requireReviewer();
  const { db } = await getWorkspace();
  return attempt(() => undo(db, parseRequest(z.string(), batch), { author, nowMs: Date.now() })).finally(refresh);
}

export async function suppressAction(request: z.input<typeof suppressionSchema>): Promise<ActionResult<TriageResult>> {
  const author = await requireReviewer();
  const { db } = await getWorkspace();
  return attempt(() => suppress(db, parseRequest(suppressionSchema, request), { author, nowMs: Date.now() })).finally(refresh);
}

export async function liftSuppressionAction(id: number): Promise<ActionResult<void>> {
  const author = await requireReviewer();
  const { db } = await getWorkspace();
  return attempt(() => liftSuppression(db, parseRequest(z.int(), id), { author, nowMs: Date.now() })).finally(refresh);
}

export async function renewSuppressionAction(id: number): Promise<ActionResult<void>> {
  const author = await requireReviewer();
  const { db } = await getWorkspace();
  return attempt(() => renewSuppression(db, parseRequest(z.int(), id), { author, nowMs: Date.now() })).finally(refresh);
}
