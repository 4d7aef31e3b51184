import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { Zip, ZipDeflate, ZipPassThrough } from "fflate";
import { describe, expect, it } from "vitest";
import { temporaryFolder } from "../../db/testing/temporary-folder";
import { testWorkspace } from "../../db/testing/workspace";
import { zstdFrame } from "../decode/testing/zstd";
import { importRuns } from "./import-runs";

async function importFiles(files, { asFolder = false, timezone = undefined } = {}) {
  const folder = temporaryFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  const workspace = await testWorkspace();
  const paths = asFolder ? [folder] : Object.keys(files).map((name) => join(folder, name));
  const reports = await importRuns(workspace, paths, { timezone });
  const runs = (await workspace.store.runs({})).sort((a, b) => a.run.localeCompare(b.run));
  return { reports, runs, faults: reports.flatMap((report) => report.faults) };
}

const STARTED_MS = Date.UTC(2026, 3, 19, 10);

describe("a manifest", () => {
  const CSV = "run,task,client_ip,started_at\nr1,007,2001:db8::4,2026-04-19T10:00:00Z\n";
  const OBJECT = { run: "r1", task: "007", client_ip: "2001:DB8:0::4", started_at: STARTED_MS / 1000 };

  it.each([
    ["CSV", CSV],
    ["gzip", gzipSync(CSV)],
    ["UTF-16 with tabs", Buffer.from(`\ufeff${CSV.replaceAll(",", "\t").replaceAll("\n", "\r\n")}`, "utf16le")],
    [
      "a spreadsheet's",
      '\ufeffRun;;;\n\nStarted At;RUN ID;Task;Client IP;Note\n;;;;\n19.04.2026 10:00; r1 ;007;2001:db8::4;"two\nlines"',
    ],
    ["JSON Lines", `\n${JSON.stringify(OBJECT)}\n`],
    ["a JSON array", JSON.stringify([OBJECT], null, 2)],
  ])("gives the same run as %s", async (_, content) => {
    const { runs, faults } = await importFiles({ manifest: content });
    expect(runs).toMatchObject([
      { run: "r1", eval: null, task: "007", clientIp: "2001:db8::4", startedMs: STARTED_MS, endedMs: null },
    ]);
    expect(faults).toEqual([]);
  });

  it("names the columns that it has no use for, and a zone that it assumed", async () => {
    const { reports } = await importFiles({ "a.csv": "run,start_ts,ended_at\nr1,1776592800,2026-04-19 11:00\n" });
    expect(reports[0].notes).toEqual([
      expect.stringMatching(/^unused.*: start_ts$/),
      expect.stringContaining("assumed to be UTC"),
    ]);
  });

  it("keeps a run whose score is not a number", async () => {
    const { runs, reports, faults } = await importFiles({ "a.csv": "run,score\nr1,0.5\nr2,crashed\nr3,timeout\n" });
    expect([runs.map((run) => run.score), faults]).toEqual([[0.5, null, null], []]);
    expect(reports[0].notes).toEqual([expect.stringContaining("line 3 and 1 more: score is not a number")]);
  });

  it("imports the good rows and names the line and cause of the others", async () => {
    const rows = ["r1,,,", ",10.1.0.4,,", "r3,sandbox,,", "r4,,soon,", "r5,,2026-04-19,2026-04-18", "r6,,,,extra"];
    const { runs, faults } = await importFiles({ "a.csv": ["run,client_ip,started_at,ended_at", ...rows].join("\n") });
    expect(runs).toMatchObject([{ run: "r1" }]);
    expect(faults).toEqual([
      "line 3: run is empty",
      'line 4: client_ip "sandbox" is not an IP address',
      'line 5: started_at "soon" is not a time such as 2026-04-03T10:00:00Z',
      "line 6: ended_at is before started_at",
      "line 7: 5 cells, but the header has 4",
    ]);
  });

  it("settles the order of day and month from any row, or else refuses the file", async () => {
    const ambiguous = "run,started_at\nr1,04/03/2026 12:00\n";
    expect(await importFiles({ a: ambiguous })).toMatchObject({
      runs: [],
      faults: [expect.stringMatching(/^line 2: .*day\/month/)],
    });
    const { runs } = await importFiles({ a: `${ambiguous}r2,04/19/2026 12:00` }, { timezone: "Europe/Berlin" });
    expect(runs.map((run) => run.startedMs)).toEqual([Date.UTC(2026, 3, 3, 10), STARTED_MS]);
  });

  it("joins a line written at a run's start with one written at its end", async () => {
    const { runs } = await importFiles({ a: `{"run":1,"started_at":${STARTED_MS}}\n{"run":1,"ended_at":${STARTED_MS + 5}}` });
    expect(runs).toMatchObject([{ run: "1", startedMs: STARTED_MS, endedMs: STARTED_MS + 5 }]);
  });
});

function evalArchive(documents, compression = "deflate") {
  const chunks = [];
  const zip = new Zip((_, chunk) => chunks.push(chunk));
  for (const [name, document] of Object.entries(documents)) {
    const json = Buffer.from(JSON.stringify(document));
    const file = compression === "deflate" ? new ZipDeflate(name) : Object.assign(new ZipPassThrough(name), { compression: 93 });
    zip.add(file);
    file.push(
      compression === "deflate" ? json : Buffer.concat([zstdFrame(json.subarray(0, 9)), zstdFrame(json.subarray(9))]),
      true,
    );
  }
  zip.end();
  return Buffer.concat(chunks);
}

describe("an Inspect log", () => {
  const HEADER = { version: 2, eval: { eval_id: "E1", task: "wiki_qa", model: "lab/model", dataset: { samples: 2 } } };
  const sample = (id, fields = {}) => ({
    id,
    epoch: 1,
    uuid: `u${id}`,
    started_at: "2026-04-19T12:00:00+02:00",
    metadata: { id: "x" },
    ...fields,
  });
  const FIRST = { run: "u1", eval: "wiki_qa", task: "1", model: "lab/model", startedMs: STARTED_MS };

  it.each(["deflate", "zstd"])("gives a run for each sample of a %s archive", async (compression) => {
    const archive = evalArchive({ "header.json": HEADER, "summaries.json": [sample(1), sample(2)] }, compression);
    const { runs } = await importFiles({ "qa.eval": archive });
    expect(runs).toMatchObject([{ ...FIRST, transcript: "#/logs/qa.eval/samples/sample/1/1" }, { run: "u2" }]);
  });

  it("gives a run for each attempt at a requeued sample", async () => {
    const again = sample(1, { uuid: "u1-again" });
    const documents = { "header.json": HEADER, "_journal/summaries/1.json": [sample(1)], "summaries.json": [again] };
    const { runs } = await importFiles({ "qa.eval": evalArchive(documents) });
    expect(runs).toMatchObject([FIRST, { ...FIRST, run: "u1-again" }]);
  });

  it("reads an unfinished eval from its journal and its samples", async () => {
    const documents = {
      "_journal/start.json": HEADER,
      "_journal/summaries/1.json": [sample(1)],
      "samples/2_epoch_1.json": sample(2),
    };
    const { runs, reports } = await importFiles({ "qa.eval": evalArchive(documents, "zstd") });
    expect(runs).toMatchObject([FIRST, { run: "u2" }]);
    expect(reports[0].notes).toEqual([expect.stringContaining("unfinished")]);
  });

  it("reads the JSON format, past long transcripts and Python's NaN, and names old samples by id and epoch", async () => {
    const samples = [sample(1, { messages: ["x".repeat(3 << 20)], score: "@" }), { id: "b", epoch: 2 }];
    const { runs, faults } = await importFiles({
      "qa.json": JSON.stringify({ ...HEADER, samples }, null, 2).replace('"@"', "NaN"),
    });
    expect([runs, faults]).toMatchObject([[{ run: "E1-b-2", startedMs: null }, FIRST], []]);
  });

  it("keeps a sample whose score is NaN, and its name", async () => {
    const samples = [sample(1, { id: 'a "NaN" b', scores: { judge: { value: "@" }, match: { value: "C" } } })];
    const { runs, faults } = await importFiles({ "qa.json": JSON.stringify({ ...HEADER, samples }).replace('"@"', "NaN") });
    expect([runs, faults]).toMatchObject([[{ task: 'a "NaN" b', score: 1 }], []]);
  });

  it("imports a folder's logs, passes over other files and reports a truncated one", async () => {
    const archive = evalArchive({ "header.json": HEADER, "summaries.json": [sample(1)] });
    const files = {
      "april/qa.eval": archive,
      "cut.eval": archive.subarray(0, 90),
      "logs.json": JSON.stringify({ "qa.eval": HEADER }, null, 1),
    };
    const { runs, faults } = await importFiles(files, { asFolder: true });
    expect(runs).toMatchObject([{ transcript: "#/logs/april/qa.eval/samples/sample/1/1" }]);
    expect(faults).toEqual([expect.stringContaining("truncated")]);
  });
});
