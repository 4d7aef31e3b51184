import { findAlert } from "../../../../db/alerts/find-alerts";
import { incidentPack } from "../../../../usecases/incident-pack/pack";
import { getWorkspace } from "../../../workspace";
import { download, refusal } from "../download";

export async function GET(request: Request): Promise<Response> {
  const workspace = await getWorkspace();
  const nowMs = Date.now();
  const alert = findAlert(workspace.db, new URL(request.url).searchParams.get("id") ?? "", nowMs);
  if (!alert) return new Response("There is no such alert. Give its id as ?id=\n", { status: 404 });
  return download(`egresscope-incident-${alert.subject.name}`, "zip", incidentPack(workspace, alert, nowMs)).catch(refusal);
}
