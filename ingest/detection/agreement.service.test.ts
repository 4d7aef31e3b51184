import { describe } from "vitest";
import { clickHouseForTests } from "../../db/clickhouse/testing/stores";
import { testAgreement } from "./testing/agreement";

describe("on ClickHouse", { timeout: 300_000 }, () => testAgreement(6, clickHouseForTests(1).openStore));
