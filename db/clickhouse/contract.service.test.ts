import { describe } from "vitest";
import { startCurrentEngine } from "../../scripts/clickhouse/current-engine.mjs";
import { startClickHouse } from "../../scripts/clickhouse/loopback.mjs";
import { describeEventStore } from "../testing/store-contract";
import { testWorkspace } from "../testing/workspace";
import { clickHouseForTests } from "./testing/stores";

const queries = Number(process.env.EGRESSCOPE_TEST_QUERIES ?? 80);

describeEventStore("SQLite", () => testWorkspace().store, { queries });

describe.each([
  ["two shards", 2, startClickHouse],
  ["one server", 1, startClickHouse],
  ["the current engine", 1, startCurrentEngine],
  ["the current engine behind Distributed tables", 2, startCurrentEngine],
])("ClickHouse", { timeout: 300_000 }, (name, shards, start) => {
  describeEventStore(name, clickHouseForTests(shards, start).openStore, { queries });
});
