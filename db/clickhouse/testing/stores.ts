import { afterAll, beforeAll, onTestFinished } from "vitest";
import { clickHouseTarget } from "../../../lib/store/clickhouse-settings";
import { StoreUnavailableError } from "../../../lib/store/event-store";
import { noCounts } from "../../../lib/store/ledger";
import { startClickHouse } from "../../../scripts/clickhouse/loopback.mjs";
import { ClickHouseEventStore } from "../clickhouse-event-store";

/** The first start of the current engine downloads it. */
const START_TIMEOUT_MS = 900_000;

/** Starts servers for the tests of a file or a `describe`, and gives each test an empty database on them. */
export function clickHouseForTests(shards, start = startClickHouse) {
  let running = null;
  let databases = 0;
  beforeAll(async () => {
    running = await start({ shards, onDisk: false });
  }, START_TIMEOUT_MS);
  afterAll(() => running?.stop());

  const newSettings = () => running.settings(`test_${++databases}`);
  function openStore(settings = newSettings()) {
    const store = new ClickHouseEventStore(clickHouseTarget(settings));
    onTestFinished(() => store.close());
    return store;
  }
  return { servers: () => running, newSettings, openStore };
}

export const add = (store, events, read?) => store.write({ remove: [], add: events, read });
export const replace = (store, old, events) => store.write({ remove: old, add: events });

export async function countEvents(store, filter = {}) {
  return (await store.aggregate({ filter, by: [], measures: ["events"] }))[0].events;
}

/** What comes with a batch that stores this many records of a file. */
export function reading(id, records, path = "access.log") {
  const counts = { ...noCounts(), records, stored: records };
  const place = { head: path, startByte: 0, endByte: records, lines: records, provisional: null, ingestedMs: 1 };
  return { segment: { source: "squid", path, format: "squid-native", id, counts, ...place }, remarks: [], supersedes: null };
}

/** Lets the store's `nth` insert from now on fail, before or after the server has taken it, and says whether it came to that. */
export async function cutShort(store, { nth, isTaken }, work) {
  const { server } = await store.connect();
  const cut = new StoreUnavailableError("Cut short.");
  let inserts = 0;
  const pending = [];
  for (const method of ["send", "run"]) {
    const real = server[method].bind(server);
    server[method] = async (sql, data) => {
      const isCut = sql.startsWith("INSERT") && ++inserts === nth;
      if (!isCut || isTaken) await pending[pending.push(real(sql, data)) - 1];
      if (isCut) throw cut;
    };
  }
  try {
    await work();
    return false;
  } catch (error) {
    if (error !== cut) throw error;
    return true;
  } finally {
    await Promise.allSettled(pending);
    for (const method of ["send", "run"]) Reflect.deleteProperty(server, method);
  }
}
