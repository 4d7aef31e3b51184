import { reviewReport } from "../../../../lib/report/review-report";
import { isoDate } from "../../../../lib/time/periods";
import { draftReview, findSignOff } from "../../../../usecases/review/review-week";
import { getWorkspace } from "../../../workspace";
import { download, refusal } from "../download";

/** `?id=` gives a signed-off review as Markdown, and `?week=` a draft of that week as it stands. */
export async function GET(request: Request): Promise<Response> {
  try {
    const workspace = await getWorkspace();
    const query = new URL(request.url).searchParams;
    const review = await (query.has("id")
      ? findSignOff(workspace, Number(query.get("id")))
      : draftReview(workspace, query.get("week"), Date.now()));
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
