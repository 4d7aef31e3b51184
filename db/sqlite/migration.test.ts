import { expect, test } from "vitest";
import { resourceHash } from "../../lib/event/resource";
import { anEvent } from "../../lib/event/testing/events";
import { DAY_MS } from "../../lib/time/periods";
import { openDatabase } from "../database";
import { migrate, readMigrations } from "../migrate";
import { SqliteEventStore } from "./sqlite-event-store";

const [PRUNED, KEPT] = [20_600, 20_610];

/** On each of two days, a run writes a wiki's page through a relay and reads the relay's own. The first day is frozen. */
function formatOne() {
  const sqlite = openDatabase(":memory:", readMigrations().slice(0, 1)).$client;
  const hash = resourceHash("wiki.example/a");
  sqlite.exec(`
    INSERT INTO domains VALUES (1, 'relay.example');
    INSERT INTO endpoints VALUES (1, 1, 'relay.example', 443, NULL, 'https://relay.example');
    INSERT INTO actors (id, name, run) VALUES (1, 'run-1', 'run-1');
    INSERT INTO senders VALUES (1, 1, '10.0.0.1');
    INSERT INTO kinds VALUES (1, 0, 'allowed', 'likely_write', 'GET', 'squid', 'proxy', NULL, 'user', 0),
      (2, 0, 'allowed', 'read', 'GET', 'squid', 'proxy', NULL, 'user', 0);
    INSERT INTO outcomes VALUES (1, 1, 'access.log', 'saves a page', 200), (2, 2, 'access.log', 'reads', 200);
    INSERT INTO written_resources VALUES (${hash}, ${PRUNED * DAY_MS}, 1, NULL);`);
  for (const day of [PRUNED, KEPT]) {
    const ms = day * DAY_MS;
    const sums = `1, 1, NULL, NULL, ${ms}, ${ms}`;
    sqlite.exec(`
      INSERT INTO days VALUES (${day}, 1, 2, 0, ${Number(day === PRUNED)});
      INSERT INTO event_rows (time_ms, fingerprint, endpoint_id, sender_id, outcome_id, source_line, path, resource, relay_target)
        VALUES (${ms}, 1, 1, 1, 1, 1, '/https://wiki.example/a', 'wiki.example/a', 'wiki.example'), (${ms}, 2, 1, 1, 2, 2, '/', NULL, NULL);
      INSERT INTO touches VALUES (${day}, 1, ${ms}, 1, ${hash}, 1, 1, 1, 1);
      INSERT INTO hours VALUES (${day * 24}, 1, '', ${sums}), (${day * 24}, 2, '', ${sums});
      INSERT INTO visits VALUES (${day}, 1, 1, 1, 1, ${sums}), (${day}, 1, 1, 1, 2, ${sums});
      INSERT INTO domain_totals VALUES (1, ${day}, 1, 0, '', 2, 2, NULL, NULL, ${ms}, ${ms}, 0, 1, 1, 1, 0, 0, 0, 0, 0, 0, 1, 1, 1);`);
  }
  return sqlite;
}

test("format 1's relayed events move to their destination, and so do their rollups unless the day was pruned", async () => {
  const sqlite = formatOne();
  migrate(sqlite, readMigrations());
  const store = new SqliteEventStore(sqlite);
  for (const written of [undefined, true]) {
    const events = await store.scan({ filter: { destinations: ["wiki.example"], written }, limit: 9 });
    expect(events).toMatchObject(Array(2).fill({ domain: "relay.example", url: "https://relay.example/https://wiki.example/a" }));
  }

  await store.write({
    remove: [],
    add: [anEvent({ timeMs: KEPT * DAY_MS + 1, host: "relay.example", relayTarget: "wiki.example" })],
  });
  await store.refreshRollups();
  const query = { filter: {}, by: ["dayMs", "destination"], measures: ["requests", "writes"], orderBy: { key: "dayMs" } };
  expect(await store.aggregate(query)).toEqual([
    { dayMs: PRUNED * DAY_MS, destination: "relay.example", requests: 2, writes: 1 },
    { dayMs: KEPT * DAY_MS, destination: "relay.example", requests: 1, writes: 0 },
    { dayMs: KEPT * DAY_MS, destination: "wiki.example", requests: 2, writes: 1 },
  ]);
  expect(sqlite.prepare("SELECT count(*) FROM endpoints").pluck().get()).toBe(2);
  expect(sqlite.prepare("SELECT count(*) FROM events WHERE destination = 'wiki.example'").pluck().get()).toBe(3);
});
