import { describe } from "vitest";
import { clickHouseForTests } from "../../db/clickhouse/testing/stores";
import { testAgreement } from "./testing/agreement";
import { testBackgroundInAnyOrder } from "./testing/background";

describe("on ClickHouse", { timeout: 300_000 }, () => {
  const { openStore } = clickHouseForTests(1);
  testAgreement(6, openStore);
  testBackgroundInAnyOrder(2, openStore);
});
