import { BLIND_SPOT_ADVICE } from "../../lib/coverage/blind-spots";
import type { BlindSpotShare } from "../../lib/coverage/coverage";
import type { Gap } from "../../lib/coverage/gaps";
import { columnsOf } from "../../lib/export/csv";
import type { ExportTable } from "../../lib/export/encode";
import { timeCell } from "../../lib/export/usage-columns";
import { COUNT_NAMES, type FileAccount, type FileOrigin, type Remark, type WorkerStatus } from "../../lib/store/ledger";
import { isoTime } from "../../lib/time/periods";
import { coverageOf, gapsIn } from "../traffic/coverage";
import { batchesOf, boundedFilter, type ExportRequest } from "./request";

const ORIGIN_COLUMNS = columnsOf<FileOrigin>({
  source: (row) => row.source,
  path: (row) => row.path,
  format: (row) => row.format,
});

function ofSources<Row extends FileOrigin>(rows: Row[], { filter }: ExportRequest) {
  return batchesOf(rows.filter((row) => filter.sources?.includes(row.source) ?? true));
}

export async function filesTable(request: ExportRequest): Promise<ExportTable<FileAccount>> {
  return {
    columns: [
      ...ORIGIN_COLUMNS,
      ...COUNT_NAMES.map((name) => ({ name, value: (file: FileAccount) => file.counts[name] })),
      { name: "last_read", value: (file) => isoTime(file.lastIngestedMs) },
    ],
    pages: ofSources(await request.store.files(), request),
  };
}

export async function remarksTable(request: ExportRequest): Promise<ExportTable<Remark & FileOrigin>> {
  const columns = columnsOf<Remark>({
    type: (remark) => remark.type,
    reason: (remark) => remark.reason,
    count: (remark) => remark.count,
    time: (remark) => timeCell(remark.timeMs),
    example_line: (remark) => remark.line,
    example: (remark) => remark.text,
  });
  return { columns: [...ORIGIN_COLUMNS, ...columns], pages: ofSources(await request.store.remarks(), request) };
}

export async function gapsTable(request: ExportRequest): Promise<ExportTable<Gap>> {
  return {
    columns: columnsOf({
      source: (gap) => gap.source,
      from: (gap) => isoTime(gap.fromMs),
      to: (gap) => isoTime(gap.toMs),
      ongoing: (gap) => gap.ongoing,
    }),
    pages: [await gapsIn(request.store, await boundedFilter(request))],
  };
}

export async function blindSpotsTable(request: ExportRequest): Promise<ExportTable<BlindSpotShare>> {
  const coverage = await coverageOf(request.store, await boundedFilter(request));
  return {
    columns: columnsOf({
      blind_spot: (spot) => spot.kind,
      requests: (spot) => spot.requests,
      all_requests: () => coverage.requests,
      sources: (spot) => spot.sources.map(({ source }) => source).join(" "),
      setting: (spot) => BLIND_SPOT_ADVICE[spot.kind].setting,
    }),
    pages: [coverage.blindSpots],
  };
}

export async function workersTable({ store }: ExportRequest): Promise<ExportTable<WorkerStatus>> {
  return {
    columns: columnsOf({
      worker: (worker) => worker.id,
      state: (worker) => worker.state,
      paths: (worker) => worker.paths.join(" "),
      error: (worker) => worker.error,
      started: (worker) => isoTime(worker.startedMs),
      last_heard: (worker) => isoTime(worker.heartbeatMs),
    }),
    pages: [await store.workers()],
  };
}
