import { columnsOf } from "../../lib/export/csv";
import type { ExportTable } from "../../lib/export/encode";
import { USAGE_COLUMNS } from "../../lib/export/usage-columns";
import type { TrafficBucket } from "../../lib/graph/series";
import { TRAFFIC_KINDS } from "../../lib/graph/traffic-kind";
import type { Row } from "../../lib/store/query";
import { isoTime } from "../../lib/time/periods";
import { USAGE_MEASURES, type Usage } from "../../lib/view/rows";
import { trafficSeries } from "../traffic/traffic";
import { boundedFilter, type ExportRequest } from "./request";

export async function trafficTable(request: ExportRequest): Promise<ExportTable<TrafficBucket>> {
  const { buckets, bucketMs } = await trafficSeries(request.store, await boundedFilter(request));
  return {
    columns: columnsOf<TrafficBucket>({
      from: (bucket) => isoTime(bucket.startMs),
      to: (bucket) => isoTime(bucket.startMs + bucketMs),
      ...Object.fromEntries(TRAFFIC_KINDS.map((kind) => [kind, (bucket: TrafficBucket) => bucket[kind]])),
      gap_ms: (bucket) => bucket.gapMs,
    }),
    pages: [buckets],
  };
}

export async function methodsTable({
  store,
  filter,
}: ExportRequest): Promise<ExportTable<Usage & Row<"method" | "access", never>>> {
  const rows = await store.aggregate({
    filter,
    by: ["method", "access"],
    measures: USAGE_MEASURES,
    orderBy: { key: "events", descending: true },
  });
  return {
    columns: [{ name: "method", value: (row) => row.method }, { name: "access", value: (row) => row.access }, ...USAGE_COLUMNS],
    pages: [rows],
  };
}
