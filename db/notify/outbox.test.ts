import { join } from "node:path";
import { expect, test } from "vitest";
import { openDatabase } from "../database";
import { readMigrations } from "../migrate";
import { temporaryFolder } from "../testing/temporary-folder";
import { messagesAbout } from "./outbox";

test("messages that waited in the first format keep only their own errors, and a released run's is cancelled", () => {
  const path = join(temporaryFolder(), "old.db");
  const old = openDatabase(path, readMigrations().slice(0, 1)).$client;
  old.exec(`
    INSERT INTO run_stops (id, run, action, reason, author, at_ms) VALUES
      (1, 'a', 'stopped', 'r', 'first', 10), (2, 'b', 'stopped', 'r', 'first', 20), (3, 'a', 'released', 'r', 'second', 30);
    INSERT INTO outbox (message_id, webhook, reference, body, queued_ms, attempts, next_attempt_ms, last_error) VALUES
      ('1', 'harness', 'run-stop/1', '{}', 10, 9, 900, 'HTTP 500'),
      ('2', 'harness', 'run-stop/2', '{}', 20, 0, 900, 'HTTP 500'),
      ('3', 'chat', '/alerts', '{"blocks": []}', 40, 1, 900, 'HTTP 429');`);
  old.close();

  const db = openDatabase(path);
  expect(messagesAbout(db, ["run-stop/1", "run-stop/2", "/alerts"])).toMatchObject([
    { topic: "run_stops", format: "json", lastError: "HTTP 500", cancelledMs: 30, cancelledBy: "second" },
    { topic: "run_stops", format: "json", lastError: null, nextAttemptMs: 20, cancelledMs: null },
    { topic: "alerts", format: "slack", lastError: "HTTP 429", cancelledMs: null },
  ]);
  db.$client.close();
});
