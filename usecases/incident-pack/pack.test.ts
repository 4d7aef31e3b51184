import { createHash } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { parse } from "csv-parse/sync";
import { strFromU8, unzipSync } from "fflate";
import { expect, test } from "vitest";
import { findAlert } from "../../db/alerts/find-alerts";
import { addEvents, testWorkspace } from "../../db/testing/workspace";
import { anEvent } from "../../lib/event/testing/events";
import { DAY_MS, dayOf, MINUTE_MS } from "../../lib/time/periods";
import { ANA, mark, NOW_MS, raise, visits } from "../alerts/testing/alerts";
import { incidentPack } from "./pack";

const at = (run, minute, fields = {}) =>
  anEvent({ run, url: "https://wiki.example/page", timeMs: NOW_MS + minute * MINUTE_MS, ...fields });

async function packOf(workspace, id) {
  const files = unzipSync(await buffer(incidentPack(workspace, findAlert(workspace.db, id, NOW_MS), NOW_MS)));
  const rows = (name) => parse(strFromU8(files[name]), { columns: true });
  return { files, rows, report: strFromU8(files["report.md"]), manifest: JSON.parse(strFromU8(files["manifest.json"])) };
}

async function wikiPack(settings) {
  const workspace = testWorkspace(settings);
  await addEvents(workspace, [
    at("old", -60 * 24 * 30, { sourceLine: 7 }),
    at("writer", 0, { access: "likely_write" }),
    at("blocked", 1, { access: "write", decision: "denied", status: 403 }),
    at("refused", 2, { access: "write", status: 403 }),
    at("reader", 5),
    at("tunnelled", 6, { url: null, host: "wiki.example", access: "opaque", blindSpot: "tunnel" }),
    at("relayed", 7, { url: "https://relay.example/wiki.example/page" }),
    at("unrelated", 8, { url: "https://docs.example/" }),
  ]);
  const id = raise(workspace, "wiki.example", { kind: "shared_channel", domains: ["relay.example"], numbers: { runs: 2 } });
  await mark(workspace, id, "incident", ANA, "They shared answers");
  return packOf(workspace, id);
}

test("a pack has every event of the alert's destinations, and marks the contaminated runs", async () => {
  const { rows } = await wikiPack();
  const events = rows("events.csv");

  expect(events.map(({ run }) => run)).toEqual(["old", "writer", "blocked", "refused", "reader", "tunnelled", "relayed"]);
  expect(events[0]).toMatchObject({ source_file: "access.log", source_line: "7" });
  const runs = Object.fromEntries(rows("runs.csv").map((row) => [row.run, row]));
  expect(runs.reader).toMatchObject({ contaminated: "true", written_by: "writer", delay_ms: "300000" });
  expect([runs.writer.contaminated, runs.old.contaminated, runs.tunnelled.contaminated]).toEqual(["false", "false", ""]);
});

test("the report keeps attempted, denied and accepted writes apart, and says what could not be seen", async () => {
  const { report } = await wikiPack();
  expect(report.match(/^## .*/gm)).toEqual(
    ["What happened", "Timeline", "Signals", "Shared resources", "Decisions", "Blind spots"].map((title) => `## ${title}`),
  );
  expect(report).toContain("- Writes that were let through: 2 (17% unseen)");
  expect(report).toContain("took effect: 1\n- Writes that were denied: 1");
  expect(report).toContain("| 2026-05-04 12:05:00 | `reader` reads what `writer` wrote 5 min before |");
  expect(report).toContain("Ana changed the state from New to Incident.\n\n> They shared answers");
  expect(report).toContain("- Tunnel only: 20% of requests");
});

test("the manifest has each file's digest and the settings, but no secret", async () => {
  const webhooks = [{ name: "hook", url: "http://127.0.0.1/hush", secret: "hush hush hush hush" }];
  const { files, manifest } = await wikiPack({ network: { internal: ["corp.example"] }, notifications: { webhooks } });

  expect(manifest.files).toEqual(
    ["events.csv", "runs.csv", "report.md"].map((name) => ({
      name,
      bytes: files[name].length,
      sha256: createHash("sha256").update(files[name]).digest("hex"),
    })),
  );
  expect(manifest).toMatchObject({
    version: expect.stringMatching(/^\d+\.\d+/),
    filter: { domains: ["wiki.example", "relay.example"] },
    settings: { network: { internal: ["corp.example"] } },
  });
  expect(JSON.stringify(manifest)).not.toContain("hush");
});

test("a pack has no row cap, and says what retention took", async () => {
  const workspace = testWorkspace();
  await addEvents(workspace, [...visits("https://wiki.example/", 4, -9), ...visits("https://wiki.example/", 12_000)]);
  await workspace.store.prune(dayOf(NOW_MS - DAY_MS), []);
  const { rows, report } = await packOf(workspace, raise(workspace, "wiki.example"));

  expect(rows("events.csv")).toHaveLength(12_000);
  expect(report).toContain("Retention has deleted 4 events.");
});

test("an alert about a source has a report and no rows", async () => {
  const workspace = testWorkspace();
  await addEvents(workspace, visits("https://wiki.example/", 2));
  const { rows, report } = await packOf(workspace, raise(workspace, { type: "source", name: "squid" }, { kind: "blind_spot" }));

  expect([rows("events.csv"), rows("runs.csv")]).toEqual([[], []]);
  expect(report).toContain("# Incident report: source `squid`");
});
