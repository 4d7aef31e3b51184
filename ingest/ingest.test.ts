import { appendFileSync, mkdirSync, symlinkSync } from "node:fs";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { aRun } from "../db/testing/workspace";
import { analyse } from "./analyse";
import { ingestPaths } from "./pipeline";
import { logFolder, START_MS, squidLine, squidLines } from "./testing/logs";

function setUp(settings?) {
  const logs = logFolder(settings);
  const ingest = async (name, content?, options?) =>
    (await ingestPaths(logs.workspace, [content === undefined ? logs.pathOf(name) : logs.write(name, content)], options))[0];
  return { ...logs, ingest };
}

describe("exactly once", () => {
  test("the same data under another name, compressed or with other line endings adds nothing", async () => {
    const { ingest, events } = setUp();
    const text = squidLines(0, 5);
    expect(await ingest("access.log", text)).toMatchObject({ format: "squid-native", records: 5, stored: 5 });
    for (const copy of [text, gzipSync(text), `\ufeff${text.replaceAll("\n", "\r\n")}`, squidLines(2, 3) + squidLines(0, 2)]) {
      expect(await ingest("copy", copy)).toMatchObject({ records: 5, stored: 0, duplicate: 5 });
    }
    expect(await events()).toHaveLength(5);
  });

  test("a file that grew adds its new lines, with their line numbers, even where they repeat the last one", async () => {
    const { ingest, events, pathOf } = setUp();
    await ingest("access.log", squidLine(0) + squidLine(1) + squidLine(1));
    appendFileSync(pathOf("access.log"), squidLine(1) + squidLine(2));
    expect(await ingest("access.log")).toMatchObject({ records: 5, stored: 2, duplicate: 3 });
    expect((await events()).map(({ sourceLine }) => sourceLine).sort()).toEqual([1, 2, 3, 4, 5]);
  });

  test("files that share a header are different files, and a header still applies to lines added later", async () => {
    const { ingest, pathOf } = setUp();
    const header = "srcaddr dstaddr srcport dstport protocol bytes start end action\n";
    const flow = (port) => `10.0.0.1 203.0.113.5 ${port} 443 6 100 1777896000 1777896060 ACCEPT\n`;
    expect(await ingest("a.log", header + flow(40001))).toMatchObject({ stored: 1 });
    expect(await ingest("b.log", header + flow(40002))).toMatchObject({ stored: 1 });
    appendFileSync(pathOf("a.log"), flow(40003));
    expect(await ingest("a.log")).toMatchObject({ stored: 1, duplicate: 1, rejected: 0 });
  });

  test("a last line without a newline is stored, and not again once it has one", async () => {
    const { ingest } = setUp();
    expect(await ingest("access.log", squidLines(0, 2).trimEnd())).toMatchObject({ stored: 2 });
    expect(await ingest("access.log", squidLines(0, 3))).toMatchObject({ records: 3, stored: 1, duplicate: 2 });
  });

  test("a log that is read at any points of its growth ends as if it had been read once", async () => {
    const text = `${squidLines(0, 3)}not a record\n${squidLine(2)}${squidLines(3, 3)}`;
    const summary = async ({ events, workspace }) => ({
      events: (await events()).map(({ fingerprint, sourceLine, url }) => ({ fingerprint, sourceLine, url })),
      counts: (await workspace.store.files()).map(({ counts }) => counts),
      remarks: (await workspace.store.remarks()).map(({ reason, count, line }) => ({ reason, count, line })),
    });
    const once = setUp();
    await once.ingest("access.log", text);

    const cuts = fc.array(fc.integer({ min: squidLine(0).length, max: text.length }), { minLength: 1, maxLength: 4 });
    for (const lengths of fc.sample(cuts, { numRuns: 25, seed: 5 })) {
      const growing = setUp();
      for (const length of [...lengths.sort((a, b) => a - b), text.length])
        await growing.ingest("access.log", text.slice(0, length));
      expect(await summary(growing), `${lengths}`).toEqual(await summary(once));
    }
  });

  test("a log of several segments is matched through all of them", async () => {
    const { ingest } = setUp();
    const long = (second) => squidLine(second, { url: `http://docs.example/${"a".repeat(4000)}/${second}` });
    const text = Array.from({ length: 3500 }, (_, second) => long(second)).join("");
    expect(await ingest("access.log", text)).toMatchObject({ stored: 3500 });
    expect(await ingest("access.log.1.gz", gzipSync(text + long(3499)))).toMatchObject({
      records: 3501,
      stored: 1,
      duplicate: 3500,
    });
  });
});

describe("bad input", () => {
  test("a bad line is counted and kept without its secrets, and its neighbours are stored", async () => {
    const { ingest, workspace } = setUp();
    const report = await ingest("access.log", `${squidLine(0)}oops http://a.example/?token=hunter2hunter2\n\n${squidLine(1)}`);
    expect(report).toMatchObject({ records: 3, stored: 2, rejected: 1, error: null });
    const [remark] = await workspace.store.remarks(["rejected"]);
    expect(remark).toMatchObject({ line: 2, count: 1, text: expect.stringContaining("oops") });
    expect(remark.text).not.toContain("hunter2");
  });

  test("a line over the limit is rejected, and the next keeps its number", async () => {
    const { ingest, events } = setUp();
    const report = await ingest("access.log", `${squidLine(0)}${"x".repeat(3_000_000)}\n${squidLine(1)}`);
    expect(report).toMatchObject({ stored: 2, rejected: 1, remarks: [{ reason: "the line is longer than 1 MB", line: 2 }] });
    expect((await events()).at(-1).sourceLine).toBe(3);
  });

  test("an unknown format shows its first line and the known formats, and other inputs are stored", async () => {
    const { workspace, write, pathOf } = setUp();
    const paths = [
      write("notes.txt", "Dear diary\n"),
      pathOf("missing.log"),
      write("empty.log", ""),
      write("access.log", squidLine(0)),
    ];
    expect(await ingestPaths(workspace, paths)).toMatchObject([
      { error: expect.stringMatching(/Dear diary[\s\S]*squid-native/), records: 0 },
      { error: "there is no such file or folder" },
      { error: null, format: null, records: 0 },
      { error: null, stored: 1 },
    ]);
  });

  test("a file that was rejected under the wrong format is read under the right one", async () => {
    const { ingest } = setUp();
    expect((await ingest("access.log", squidLines(0, 2), { format: "squid-common" })).error).toMatch(/none of its records/);
    expect(await ingest("access.log")).toMatchObject({ stored: 2, error: null });
  });

  test("a truncated archive stores what it can and says so, and the whole one adds the rest", async () => {
    const { ingest, events } = setUp();
    const whole = gzipSync(squidLines(0, 20_000));
    const report = await ingest("cut.gz", whole.subarray(0, whole.length >> 1));
    expect(report.stored).toBeGreaterThan(5000);
    expect(report.remarks).toMatchObject([{ type: "warning" }]);
    await ingest("whole.gz", whole);
    expect(await events()).toHaveLength(20_000);
  });
});

test("a folder is read to any depth, without Squid's own diagnostics and without following a loop", async () => {
  const { workspace, write, pathOf, folder } = setUp();
  mkdirSync(pathOf("old"));
  symlinkSync(folder, pathOf("old/loop"));
  write("cache.log", "2026/05/04 12:00:00| Starting Squid Cache\n");
  write("access.log", squidLine(0));
  write("old/access.log.2.gz", gzipSync(squidLine(1)));
  expect(await ingestPaths(workspace, [folder])).toMatchObject([1, 2].map(() => ({ stored: 1, error: null })));
});

describe("attribution by address", () => {
  const lease = (run, from, to) =>
    aRun(run, { clientIp: "10.0.0.1", startedMs: START_MS + from * 1000, endedMs: START_MS + to * 1000 });
  const log = [5, 15, 25].map((second) => squidLine(second, { user: "-" })).join("") + squidLine(6, { user: "named" });

  test.each(["before", "after"])("works with the manifest %s the log, and follows a correction", async (order) => {
    const { ingest, workspace, events } = setUp();
    const importRuns = (runs) => workspace.store.saveRuns(runs).then(() => analyse(workspace));
    const runs = async () => (await events()).map(({ run, runEvidence }) => `${run} ${runEvidence}`);
    if (order === "before") await importRuns([lease("first", 0, 10), lease("second", 20, 30)]);
    await ingest("access.log", log);
    await analyse(workspace);
    if (order === "after") await importRuns([lease("first", 0, 10), lease("second", 20, 30)]);
    expect(await runs()).toEqual(["first address", "named user", "null null", "second address"]);

    await importRuns([lease("second", 12, 18)]);
    expect(await runs()).toEqual(["first address", "named user", "second address", "null null"]);
    expect(await workspace.store.aggregate({ filter: { actors: ["second"] }, by: [], measures: ["firstMs"] })).toEqual([
      { firstMs: START_MS + 15_000 },
    ]);
  });
});
