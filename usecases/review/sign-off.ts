import type { Signature } from "../../db/alerts/history";
import { saveSignOff } from "../../db/review/sign-offs";
import type { Workspace } from "../../db/workspace";
import { InputError } from "../../lib/errors";
import { blindSpotItems } from "../../lib/review/blind-spots";
import type { Period } from "../../lib/time/periods";
import { loggedPeriod } from "../../lib/view/history";
import { weekReport } from "./week-report";

export interface SignOffRequest {
  week: Period;
  note: string | null;
  acceptedBlindSpots: readonly string[];
}

/** Records the week as it stands, and gives the record's id. */
export async function signOff(workspace: Workspace, request: SignOffRequest, { author, nowMs }: Signature): Promise<number> {
  const logs = loggedPeriod(await workspace.store.days(), nowMs);
  if (!logs) throw new InputError("There are no logs to review yet.");
  if (request.week.fromMs > Math.max(nowMs, logs.toMs - 1)) throw new InputError("That week has not begun.");

  const report = await weekReport(workspace, request.week, logs, nowMs);
  const acceptedBlindSpots = blindSpotItems(report.coverage)
    .map(({ key }) => key)
    .filter((key) => request.acceptedBlindSpots.includes(key));
  const signed = { weekStartMs: request.week.fromMs, author, signedMs: nowMs, note: request.note, acceptedBlindSpots };
  return saveSignOff(workspace.db, { ...signed, report });
}
