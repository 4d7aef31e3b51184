import { encodeTable } from "../../../../lib/export/encode";
import { LISTS } from "../../../../lib/triage/inbox";
import { listRequest } from "../../../../lib/triage/list-request";
import { allValues, paramsOf } from "../../../../lib/view/params";
import { alertExportRow } from "../../../../usecases/alerts/export-alerts";
import { findAlerts } from "../../../../usecases/alerts/inbox";
import { ALERT_COLUMNS } from "../../../../usecases/export/alerts";
import { batchesOf } from "../../../../usecases/export/request";
import { getWorkspace } from "../../../workspace";
import { download } from "../download";

/** A list of `/alerts` as it is searched and narrowed there, or the alerts that are selected in it. */
export async function GET(request: Request): Promise<Response> {
  const params = paramsOf(new URL(request.url).searchParams);
  const { show, narrowing } = listRequest(params);
  const ids = params.id ? allValues(params, "id") : undefined;
  const alerts = findAlerts((await getWorkspace()).db, { ...LISTS[show].query, ...narrowing, ids }, Date.now());
  const table = { columns: ALERT_COLUMNS, pages: batchesOf(alerts.map(alertExportRow)) };
  return download(`egresscope-alerts-${ids ? "selected" : show}`, "csv", encodeTable(table, "csv"));
}
