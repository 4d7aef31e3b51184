"use server";

import { z } from "zod";
import { type ActionResult, attempt } from "../../lib/action-result";
import { InputError } from "../../lib/errors";
import { parseWeek } from "../../lib/review/weeks";
import { optionalText, parseRequest } from "../../lib/triage/requests";
import { signOff } from "../../usecases/review/sign-off";
import { requireReviewer } from "../identity";
import { getWorkspace } from "../workspace";

const signOffSchema = z.object({ week: z.string(), note: optionalText, acceptedBlindSpots: z.array(z.string()) });

export async function signOffAction(request: z.input<typeof signOffSchema>): Promise<ActionResult<number>> {
  const author = await requireReviewer();
  const workspace = await getWorkspace();
  return attempt(() => {
    const parsed = parseRequest(signOffSchema, request);
    const week = parseWeek(parsed.week);
    if (!week) throw new InputError("A week is named by a date such as 2026-06-01.");
    return signOff(workspace, { ...parsed, week }, { author, nowMs: Date.now() });
  });
}
