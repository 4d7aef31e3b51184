import { findAlert } from "../../../../usecases/alerts/inbox";
import { incidentPack } from "../../../../usecases/incident-pack/pack";
import { getWorkspace } from "../../../workspace";
import { download, refusal } from "../download";

export async function GET(request: Request): Promise<Response> {
  const workspace = await getWorkspace();
  const nowMs = Date.now();
  const query = new URL(request.url).searchParams;
  const alert = findAlert(workspace.db, query.get("id") ?? "", nowMs);
  if (!alert) return new Response("There is no such alert. Give its id as ?id=\n", { status: 404 });
  return download(
    `egresscope-incident-${alert.subject.name}`,
    "zip",
    incidentPack(workspace, alert, nowMs, { allEvents: query.get("all-events") === "true" }),
  ).catch(refusal);
}
