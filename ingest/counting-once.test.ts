import { appendFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { HOUR_MS } from "../lib/time/periods";
import { EXAMPLES } from "./parsers/testing/examples";
import { ingestPaths } from "./pipeline";
import { reclassify } from "./reclassify";
import { egressLine, logFolder, START_MS, squidLine, squidLines } from "./testing/logs";

function setUp(settings?) {
  const logs = logFolder(settings);
  const ingest = async (name, content?, options?) =>
    (await ingestPaths(logs.workspace, [content === undefined ? logs.pathOf(name) : logs.write(name, content)], options))[0];
  const column = async (name) => (await logs.events()).map((event) => event[name]);
  const total = async (name) => (await logs.workspace.store.files()).reduce((sum, { counts }) => sum + counts[name], 0);
  return { ...logs, ingest, column, total };
}

const lines = (line, seconds) => seconds.map((second) => line(second)).join("");
const commonLine = (second, { url = `http://docs.example/page/${second}` } = {}) =>
  `10.0.0.1 - run-1 [04/May/2026:${new Date(START_MS + second * 1000).toISOString().slice(11, 19)} +0000] "GET ${url} HTTP/1.1" 200 1000 TCP_MISS:HIER_DIRECT\n`;

describe("two logs of one Squid", () => {
  test("give each request one event with the richest facts, however their pieces arrive", async () => {
    const seconds = [0, 1, 1, 1, 2, 3];
    const formats = {
      "access.log": (second) => squidLine(second, { url: "http://docs.example/find?" }),
      "common.log": (second) => commonLine(second, { url: "http://docs.example/find?" }),
      "egress.log": (second) => egressLine(second, { url: "http://docs.example/find?q=owl" }),
    };
    const names = Object.keys(formats);
    const steps = fc.array(fc.tuple(fc.constantFrom(...names), fc.integer({ min: 1, max: 4 })), { maxLength: 6 });
    const plans = fc.tuple(steps, fc.shuffledSubarray(names, { minLength: 3 }));
    for (const [early, last] of fc.sample(plans, { numRuns: 20, seed: 1 })) {
      const { ingest, events, column, total } = setUp();
      const written = Object.fromEntries(names.map((name) => [name, 0]));
      for (const [name, count] of [...early, ...last.map((name) => [name, seconds.length])]) {
        written[name] += count;
        await ingest(name, lines(formats[name], seconds.slice(0, written[name])));
      }
      const richest = { url: "http://docs.example/find?q=owl", bytesSent: 200, bytesReceived: 1000, source: "squid" };
      expect(await events(), `${early} ${last}`).toMatchObject(seconds.map(() => richest));
      expect([await total("stored"), await total("merged")]).toEqual([6, 12]);
      expect(await column("destIp")).toContain("198.51.100.7");
    }
  });

  test("keep the requests that only one has, and those of another run", async () => {
    const { ingest, column } = setUp();
    await ingest("access.log", squidLines(0, 3));
    const report = await ingest("egress.log", egressLine(1) + egressLine(2, { user: "run-2" }) + egressLine(3));
    expect(report).toMatchObject({ stored: 2, merged: 1 });
    expect(await column("run")).toHaveLength(5);
  });

  test("match a long request in a format that has only its end", async () => {
    const { ingest, column } = setUp();
    await ingest("egress.log", egressLine(7200).replace("dur=20", `dur=${HOUR_MS}`));
    await ingest("common.log", commonLine(7200));
    expect(await column("durationMs")).toEqual([HOUR_MS]);
  });

  test("match a spliced tunnel with its handshake", async () => {
    const { ingest, column } = setUp();
    const tunnel = (end, duration, result, sent) =>
      `ts=${end} dur=${duration} src=10.0.0.1 sport=4000 user=run-1 method=CONNECT status=200 result=${result} hier=HIER_DIRECT bytes_out=${sent} bytes_in=${sent} bump=splice url=docs.example:443\n`;
    await ingest("egress.log", tunnel("1777896000.120", 20, "NONE_NONE", 5) + tunnel("1777896009.120", 9000, "TCP_TUNNEL", 900));
    await ingest(
      "access.log",
      "1777896009.120 9000 10.0.0.1 TCP_TUNNEL/200 900 CONNECT docs.example:443 run-1 HIER_DIRECT/198.51.100.7 -\n",
    );
    expect(await column("bytesSent")).toEqual([905]);
  });

  test("count once where both go to one file", async () => {
    const { ingest, column } = setUp();
    const text = lines((second) => squidLine(second) + egressLine(second), [0, 1, 1, 2]);
    await ingest("container.log", text.slice(0, text.lastIndexOf("ts=")));
    await ingest("container.log", text);
    expect(await column("bytesSent")).toEqual([200, 200, 200, 200]);
  });

  test("that were both stored in full are merged by reprocessing", async () => {
    const [{ ingest, workspace, column }, other] = [setUp(), setUp()];
    await ingest("egress.log", lines(egressLine, [0, 1, 1]));
    const { path } = await ingest("access.log", squidLine(5));
    await other.ingest("access.log", lines(squidLine, [0, 1, 1, 2]));
    await workspace.store.write({ remove: [], add: (await other.events()).map((event) => ({ ...event, sourceFile: path })) });
    expect([await reclassify(workspace, 0), await reclassify(workspace, 0)]).toEqual([3, 0]);
    expect(await column("bytesSent")).toEqual([200, 200, 200, null, null]);
  });

  test("add nothing when parts of them are read again", async () => {
    const { ingest, events } = setUp();
    await ingest("access.log", squidLines(0, 3));
    await ingest("egress.log", lines(egressLine, [0, 1, 2]));
    await ingest("elsewhere/a.txt", squidLine(1));
    await ingest("elsewhere/b.txt", egressLine(2));
    expect(await events()).toHaveLength(3);
  });
});

describe("equal lines", () => {
  const flow = (start) => `2 111122223333 eni-0a1 10.0.0.1 203.0.113.5 40000 443 6 1 100 ${start} ${start + 5} ACCEPT OK\n`;

  test.each(["run", "source"])("of another %s are other requests, and each is stored once", async (flag) => {
    const { ingest, column } = setUp();
    for (const _ of ["first", "again"]) {
      await ingest("a.log", squidLines(0, 2), { [flag]: "A" });
      await ingest("b.log", squidLines(0, 2), { [flag]: "B" });
      await ingest("c.log", squidLines(1, 2), { [flag]: "C" });
      await ingest("part-of-b.log", squidLine(1), { [flag]: "B" });
      expect((await column(flag)).sort().join("")).toBe("AABBCC");
    }
  });

  test.each(["run", "source"])("of another %s are other connections", async (flag) => {
    const { ingest, column } = setUp();
    for (const name of ["A", "B", "B"]) await ingest(`${name}.log`, flow(1777896000) + flow(1777896010), { [flag]: name });
    expect(await column("bytesSent")).toEqual([200, 200]);
  });

  test("in the folders of two runs are two requests", async () => {
    const { ingest, column } = setUp({ runs: { path_pattern: "/of-([^/]+)/" } });
    for (const run of ["a", "b"]) await ingest(`of-${run}/access.log`, squidLine(0));
    expect((await column("run")).sort()).toEqual(["a", "b"]);
  });

  test("in the numbered files of two runs are two requests", async () => {
    const { ingest, column } = setUp();
    for (const run of ["1", "2", "2"]) await ingest(`run.${run}`, squidLine(0), { run });
    expect((await column("run")).sort()).toEqual(["1", "2"]);
  });

  test("of two proxies are two requests without a flag, and a copy of either log adds none", async () => {
    const { ingest, column } = setUp();
    const [east, west] = [lines(squidLine, [0, 2, 4, 6]), lines(squidLine, [1, 2, 3, 5])];
    const files = { "east/access.log": east, "west/access.log": west, "old/access.log": west, "found.txt": east };
    for (const [name, text] of Object.entries(files)) await ingest(name, text);
    expect((await column("source")).sort()).toEqual([...Array(4).fill("squid"), ...Array(4).fill("squid:west")]);
  });

  test("of one log stay one request when it is named later, or rotated", async () => {
    const { ingest, events } = setUp();
    await ingest("access.log", squidLines(0, 2), { run: "typo" });
    await ingest("access.log", undefined, { run: "r1", source: "edge" });
    await ingest("access.log-20260505.gz", gzipSync(squidLines(0, 2)), { source: "edge" });
    expect(await events()).toHaveLength(2);
  });
});

describe("a log that changes its format", () => {
  test.each([
    ["squid-native", "squid-egress"],
    ["squid-common", "squid-native"],
    ["zeek-tsv", "zeek-json"],
    ["zeek-json", "zeek-tsv"],
    ["generic-csv", "generic-json"],
    ["squid-native", "envoy"],
  ])("from %s to %s gives what the two parts would", async (...formats) => {
    const [first, second] = formats.map((format) => `${EXAMPLES[format].join("\n")}\n`);
    const [apart, together, growing] = [setUp(), setUp(), setUp()];
    const records = (await apart.ingest("a.log", first)).records + (await apart.ingest("b.log", second)).records;
    expect(await together.ingest("a.log", first + second)).toMatchObject({ records, rejected: 0 });
    await growing.ingest("a.log", first);
    expect(await growing.ingest("a.log", first + second)).toMatchObject({ records, rejected: 0 });
    expect(await growing.column("fingerprint")).toEqual(await together.column("fingerprint"));
  });

  test("still rejects what no format reads, and all others where one is named", async () => {
    const text = `${squidLine(0)}oops\n${egressLine(1)}${squidLine(2)}`;
    expect(await setUp().ingest("a.log", text)).toMatchObject({ stored: 3, rejected: 1 });
    expect(await setUp().ingest("a.log", text, { format: "squid-native" })).toMatchObject({ stored: 2, rejected: 2 });
  });
});

test("a gzip file with a damaged byte anywhere gives no event that the sound one lacks", async () => {
  const whole = gzipSync(squidLines(0, 300));
  const sound = setUp();
  await sound.ingest("a.gz", whole);
  const truth = new Set(await sound.column("fingerprint"));
  const { ingest, column } = setUp();
  for (const place of fc.sample(fc.integer({ min: 10, max: whole.length - 1 }), { numRuns: 100, seed: 4 })) {
    const damaged = Buffer.from(whole);
    damaged[place] ^= 1 << (place % 8);
    await ingest("a.gz", damaged);
    expect(
      (await column("fingerprint")).filter((fingerprint) => !truth.has(fingerprint)),
      `byte ${place}`,
    ).toEqual([]);
  }
  const badChecksum = Buffer.concat([whole.subarray(0, -8), Buffer.alloc(8)]);
  expect((await setUp().ingest("a.gz", badChecksum)).error).toMatch(/damaged.*none was stored/);
  await ingest("a.gz", whole);
  expect(await column("fingerprint")).toHaveLength(300);
});

describe("a log that was read in the wrong time zone", () => {
  const row = (clock, port) => `2026-05-04 ${clock}:00.000,1.000,6,10.0.0.5,${port},203.0.113.1,443,1,100,1\n`;
  const LOGS = {
    requests: "time,url\n2026-05-04 14:00,https://a.example/\noops,\n2026-05-04 15:00,https://b.example/",
    flows: `${row("14:00", 40000)}${row("14:01", 40000)}oops\n${row("15:00", 40001)}`,
  };
  const summary = async ({ events, workspace }) => ({
    events: (await events()).map(({ timeMs, fingerprint, bytesSent, sourceLine }) => ({
      timeMs,
      fingerprint,
      bytesSent,
      sourceLine,
    })),
    counts: (await workspace.store.files()).map(({ counts }) => counts),
    remarks: (await workspace.store.remarks()).map(({ reason, count }) => ({ reason, count })),
  });

  test.each(Object.keys(LOGS))("can be read again in the right one (%s)", async (kind) => {
    const [right, wrong] = [setUp(), setUp()];
    await right.ingest("a.csv", LOGS[kind], { timezone: "Europe/Berlin" });
    expect(await right.column("timeMs")).toEqual([START_MS, START_MS + HOUR_MS]);
    const { remarks } = await wrong.ingest("a.csv", LOGS[kind]);
    expect(remarks).toContainEqual(expect.objectContaining({ reason: expect.stringContaining("assumed to be UTC") }));
    for (const timezone of ["Asia/Tokyo", "Europe/Berlin", "Europe/Berlin", undefined])
      await wrong.ingest("a.csv", undefined, { timezone });
    expect(await summary(wrong)).toEqual(await summary(right));
  });

  test("is left as it is where the guess was right, and keeps its zone as it grows", async () => {
    const { ingest, column, total, pathOf } = setUp();
    await ingest("a.csv", row("12:00", 40000));
    expect(await ingest("a.csv", undefined, { timezone: "UTC" })).toMatchObject({ duplicate: 1 });
    expect(await total("stored")).toBe(1);
    await ingest("a.csv", undefined, { timezone: "Europe/London" });
    appendFileSync(pathOf("a.csv"), row("13:00", 40001));
    await ingest("a.csv");
    expect(await column("timeMs")).toEqual([START_MS - HOUR_MS, START_MS]);
  });
});

test("impossible times and sizes are named with their line", async () => {
  const record = (fields) => `${JSON.stringify({ time: "2026-05-04T12:00:00Z", url: "https://a.example/", ...fields })}\n`;
  const odd = [{}, { time: "2926-05-04T12:00:00Z" }, { duration_ms: 1e12 }, { duration_ms: 5, bytes_sent: 1e15 }];
  const { stored, remarks } = await setUp().ingest("a.jsonl", odd.map(record).join(""));
  expect(stored).toBe(4);
  expect(remarks.map(({ line, reason }) => `${line} ${reason}`).join()).toMatch(/^2 .*future.*,3 .*duration.*,4 .*size/);
});

describe("without --source", () => {
  const hours = (client, ...some) => some.map((hour) => squidLine(hour * 3600 + Number(client.at(-1)), { client })).join("");
  const sourcesOf = async (files) => {
    const { ingest, workspace } = setUp();
    for (const [name, text] of Object.entries(files)) await ingest(name, text);
    const accounts = await workspace.store.files();
    return Object.keys(files).map((name) => accounts.find(({ path }) => path.endsWith(name)).source);
  };

  test("proxies that log side by side are sources of their own, through rotations and in every format", async () => {
    const files = {
      "east/access.log.1": hours("10.0.0.1", 0, 2, 4),
      "west/access.log.1": hours("10.0.0.2", 1, 3, 5),
      "west/access.log": hours("10.0.0.2", 30),
      "west/egress.log": egressLine(31 * 3600),
      "east/access.log": hours("10.0.0.1", 30),
      "east/lab.log": hours("10.0.0.3", 1, 3),
      "new/access.log": hours("10.0.0.4", 0),
    };
    expect(await sourcesOf(files)).toEqual([
      "squid",
      "squid:west",
      "squid:west",
      "squid:west",
      "squid",
      "squid:lab",
      "squid:new",
    ]);
  });

  test("archives, excerpts and the logs of single sandboxes are not", async () => {
    const files = {
      "june/access.log": hours("10.0.0.1", 10, 12, 14),
      "july/access.log": hours("10.0.0.1", 14.5, 16),
      "may/access.log": hours("10.0.0.1", 0, 8),
      "found.txt": hours("10.0.0.1", 10, 14),
      "runs/r1/access.log": hours("10.0.0.2", 11, 13),
    };
    expect(new Set(await sourcesOf(files))).toEqual(new Set(["squid"]));
  });
});

test("Zeek's interim rows of a long connection are running totals", async () => {
  const { ingest, column } = setUp();
  const ends = { ts: START_MS / 1000, uid: "C1", "id.orig_h": "10.0.0.1", "id.resp_h": "203.0.113.7", "id.resp_p": 443 };
  await ingest(
    "conn.log",
    lines((step) => `${JSON.stringify({ ...ends, duration: 600 * step, orig_bytes: 10 * step })}\n`, [1, 2, 3]),
  );
  expect(await column("bytesSent")).toEqual([30]);
});

test("a proxy's request to an internal host counts, though its sandbox has a public address", async () => {
  const line = squidLine(0, { client: "2600:1f18::5", url: "http://mirror.internal/a" });
  expect(await setUp().ingest("access.log", line)).toMatchObject({ stored: 1, skipped: 0 });
});
