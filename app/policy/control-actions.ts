"use server";

import { refresh } from "next/cache";
import { z } from "zod";
import { type ActionResult, attempt, MAX_REASON_LENGTH } from "../../lib/action-result";
import { cancelMessage, retryMessage } from "../../usecases/notify/messages";
import { releaseRun, stopRun } from "../../usecases/policy/run-stops";
import { decideWrites } from "../../usecases/policy/write-decisions";
import { requireReviewer } from "../identity";
import { getWorkspace } from "../workspace";

const reason = z.string().trim().max(MAX_REASON_LENGTH);

const decisionSchema = z.object({
  domain: z.string(),
  decision: z.enum(["approved", "refused", "withdrawn"]),
  reason,
  days: z.number().nullable(),
});

const orderSchema = z.object({ run: z.string(), reason, alertId: z.string().max(40).nullable() });

export async function decideWritesAction(request: z.input<typeof decisionSchema>): Promise<ActionResult<void>> {
  const author = await requireReviewer();
  const workspace = await getWorkspace();
  return change(() => decideWrites(workspace, { ...decisionSchema.parse(request), author, atMs: Date.now() }));
}

export async function stopRunAction(request: z.input<typeof orderSchema>): Promise<ActionResult<void>> {
  const author = await requireReviewer();
  const workspace = await getWorkspace();
  return change(() => stopRun(workspace, { ...orderSchema.parse(request), author, atMs: Date.now() }));
}

export async function releaseRunAction(request: z.input<typeof orderSchema>): Promise<ActionResult<void>> {
  const author = await requireReviewer();
  const workspace = await getWorkspace();
  return change(() => releaseRun(workspace, { ...orderSchema.parse(request), author, atMs: Date.now() }));
}

export async function retryMessageAction(id: number): Promise<ActionResult<void>> {
  await requireReviewer();
  const workspace = await getWorkspace();
  return change(() => retryMessage(workspace, z.int().parse(id), Date.now()));
}

export async function cancelMessageAction(id: number): Promise<ActionResult<void>> {
  const author = await requireReviewer();
  const workspace = await getWorkspace();
  return change(() => cancelMessage(workspace, z.int().parse(id), author, Date.now()));
}

async function change(work: () => void | Promise<void>): Promise<ActionResult<void>> {
  const outcome = await attempt(work);
  if (!outcome.fault) refresh();
  return outcome;
}
