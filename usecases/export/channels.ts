import type { ContaminatedRun, SharedResource } from "../../lib/channel/channel";
import { CONTAMINATED_COLUMNS, SHARED_RESOURCE_COLUMNS } from "../../lib/channel/columns";
import type { ExportTable } from "../../lib/export/encode";
import { contaminatedRunsOf } from "../alerts/evidence-report";
import { type ChannelQuery, channelQueryOf, contaminatedRuns, sumSharedResources } from "../channels/queries";
import { batchesOf, type ExportRequest } from "./request";

export const CHANNEL_FILTERS = ["from", "to", "domain", "resource", "eval", "run", "alert"];

function queryOf({ filter, alert }: ExportRequest): ChannelQuery {
  return { ...channelQueryOf(filter), ids: alert?.evidence.resources.map(({ id }) => id) };
}

export async function contaminatedRunsTable(request: ExportRequest): Promise<ExportTable<ContaminatedRun>> {
  const { alert, filter } = request;
  const isWholeAlert = alert && Object.values(channelQueryOf(filter)).every((condition) => condition === undefined);
  const runs = await (isWholeAlert ? contaminatedRunsOf(request, alert.id) : contaminatedRuns(request, queryOf(request)));
  return { columns: CONTAMINATED_COLUMNS, pages: batchesOf(runs) };
}

export function sharedResourcesTable(request: ExportRequest): ExportTable<SharedResource> {
  return { columns: SHARED_RESOURCE_COLUMNS, pages: batchesOf(sumSharedResources(request.db, queryOf(request))) };
}
