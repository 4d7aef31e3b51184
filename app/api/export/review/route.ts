import { findSignOff } from "../../../../db/review/sign-offs";
import type { Workspace } from "../../../../db/workspace";
import { reviewReport } from "../../../../lib/report/review-report";
import { parseWeek, weekOf } from "../../../../lib/review/weeks";
import { isoDate } from "../../../../lib/time/periods";
import { loggedPeriod } from "../../../../lib/view/history";
import { weekReport } from "../../../../usecases/review/week-report";
import { getWorkspace } from "../../../workspace";
import { download, refusal } from "../download";

/** `?id=` gives a signed-off review as Markdown, and `?week=` a draft of that week as it stands. */
export async function GET(request: Request): Promise<Response> {
  try {
    const review = await askedReview(await getWorkspace(), new URL(request.url).searchParams);
    if (!review) return new Response("There is no such review. Give ?id= or a date as ?week=\n", { status: 404 });
    const markdown = reviewReport(review.report, review.signed);
    const chunks = (async function* () {
      yield markdown;
    })();
    return await download(`egresscope-review-${isoDate(review.report.week.fromMs)}`, "md", chunks);
  } catch (error) {
    return refusal(error);
  }
}

async function askedReview(workspace: Workspace, query: URLSearchParams) {
  if (query.has("id")) return findSignOff(workspace, Number(query.get("id")));
  const nowMs = Date.now();
  const logs = loggedPeriod(await workspace.store.days(), nowMs);
  const date = query.get("week");
  const week = logs && (date === null ? weekOf(logs.toMs - 1) : parseWeek(date));
  return week && { report: await weekReport(workspace, week, logs, nowMs), signed: null };
}
