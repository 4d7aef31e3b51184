import { restoreTables } from "../../scripts/clickhouse/saved-tables.mjs";
import { expectHistoryIntact, HISTORY } from "../upgrades/history";
import { test } from "./clickhouse/test";

test("the first release's history on two shards opens intact", async ({ egresscope, clickhouse, page }) => {
  await restoreTables(`${HISTORY}/clickhouse/tables.json.gz`, clickhouse.settings);
  egresscope.configure({ clickhouse: clickhouse.settings });
  await expectHistoryIntact(egresscope, page, "clickhouse");
});
