import { CONTAMINATED_COLUMNS, SHARED_RESOURCE_COLUMNS } from "../../lib/channel/columns";
import type { ContaminatedRun, SharedResource } from "../../lib/channel/trace";
import type { ExportTable } from "../../lib/export/encode";
import { batchesOf, type ExportRequest } from "../export/request";
import { contaminatedRuns, findChannels, sharedResources } from "./channels";

export const CHANNEL_FILTERS = ["from", "to", "domain", "resource", "eval", "run"];

export async function contaminatedRunsTable(request: ExportRequest): Promise<ExportTable<ContaminatedRun>> {
  const { runs } = await contaminatedRuns(request, await findChannels(request, request.filter));
  return { columns: CONTAMINATED_COLUMNS, pages: batchesOf(runs) };
}

export async function sharedResourcesTable(request: ExportRequest): Promise<ExportTable<SharedResource>> {
  const resources = await sharedResources(request, await findChannels(request, request.filter));
  return { columns: SHARED_RESOURCE_COLUMNS, pages: batchesOf(resources) };
}
