import { UsageError } from "../../../../lib/errors";
import { replayDigest } from "../../../../lib/policy/replay";
import { replayCsv } from "../../../../lib/policy/replay-report";
import { parseFilter } from "../../../../lib/view/filter-params";
import { paramsOf, pickParams } from "../../../../lib/view/params";
import { replay } from "../../../../usecases/policy/replay";
import { findPolicy } from "../../../../usecases/policy/versions";
import { getWorkspace } from "../../../workspace";
import { download, refusal } from "../download";

/** Replays the active policy. `rows=destinations` or `rows=runs` gives all that it blocks as CSV, in place of the page's digest. */
export async function GET(request: Request): Promise<Response> {
  const query = new URL(request.url).searchParams;
  try {
    const workspace = await getWorkspace();
    const { filter, problems } = parseFilter(pickParams(paramsOf(query), ["from", "to", "eval"]));
    if (problems.length > 0) throw new UsageError(problems.join("\n"));
    const rows = query.get("rows");
    if (rows !== null && rows !== "destinations" && rows !== "runs") throw new UsageError("rows must be destinations or runs");
    const policy = findPolicy(workspace)?.policy;
    if (!policy) return new Response("No policy is active.\n", { status: 404 });

    const result = await replay(workspace, policy, filter, Date.now());
    if (rows === null) return Response.json(replayDigest(result), { headers: { "cache-control": "no-store" } });
    return await download(`blocked-${rows}`, "csv", once(replayCsv(result, rows)));
  } catch (error) {
    return refusal(error);
  }
}

async function* once(text: string): AsyncGenerator<string> {
  yield text;
}
