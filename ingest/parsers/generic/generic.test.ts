import { describe, expect, it } from "vitest";
import { defaultSettings } from "../../../lib/settings/settings";
import { T0 } from "../testing/examples";
import { parse, recordOf, warningsOf } from "../testing/parse";

describe("our own shape", () => {
  const expected = { timeMs: T0, url: "https://a.example/x", method: "GET", bytesSent: 1234, statedRun: { run: "-1" } };

  it.each([
    [["time,run,method,url,bytes_sent", "2026-03-02T10:00:00Z,'-1,GET,https://a.example/x,1234"]],
    [["Fetches of Monday", "", "Time;Run;Method;URL;Bytes Sent;", ";;;;;", "02.03.2026 10:00;-1;get;https://a.example/x;1.234;"]],
    [["url\tbytesSent\tmethod\trun\ttime", 'https://a.example/x\t"1,234"\tGET\t-1\tMar 2, 2026 10:00:00 AM']],
    [
      [
        "time, run, method, url, bytes_sent",
        "time, run, method, url, bytes_sent",
        '1772445600, "-1", GET, https://a.example/x, 1234.0',
      ],
    ],
  ])("reads %j", (lines) => {
    expect(parse("generic-csv", lines)).toMatchObject({ records: [expected], rejected: [] });
  });

  it.each([
    ["03/04/2026 10:00,https://a.example/,", /day\/month or month\/day/],
    ["2026-03-02T10:00:00Z,https://a.example/a,b,allowed", /number of fields/],
    ["2026-03-02T10:00:00Z,https://a.example/,maybe", /decision/],
    ['2026-03-02T10:00:00Z,"https://a.example/', /quote/],
    ["2026-03-02T10:00:00Z,/x,", /names no host/],
  ])("names what is wrong with %s", (line, cause) => {
    expect(parse("generic-csv", ["time,url,decision", line])).toMatchObject({
      records: [],
      rejected: [expect.stringMatching(cause)],
    });
  });

  it.each([
    [{ access: "lookup" }, "lookup"],
    [{ method: "CONNECT", layer: "proxy" }, "tunnel"],
    [{ layer: "network", port: 443 }, "flow"],
  ])("reads an event without a URL", (fields, type) => {
    expect(recordOf("generic-json", [{ time: T0, host: "a.example", url: null, ...fields }])).toMatchObject({
      type,
      bytesSent: null,
    });
  });
});

it("rejects JSON that is nested too deep, but not brackets in a string", () => {
  const line = (extra) => `{"time":${T0},"url":"https://a.example/","extra":${extra}}`;
  const found = parse("generic-json", [line("[".repeat(64) + "]".repeat(64)), line(JSON.stringify('"['.repeat(200)))]);
  expect([found.records.length, found.rejected]).toEqual([1, ["the record is nested deeper than 64 levels"]]);
});

describe("a mapping", () => {
  const mapping = {
    fields: { time: "at", url: "args.url", run: "sample", decision: "ok" },
    when: { tool: "fetch" },
    defaults: { method: "GET" },
    decisions: { allowed: [true], failed: [false] },
  };

  it("reads nested keys, fills in defaults and skips other records", () => {
    const lines = [
      { at: T0, tool: "fetch", sample: 7, ok: false, args: { url: "https://a.example/x" } },
      { at: T0, tool: "bash", args: { cmd: "ls" } },
    ];
    const found = parse("generic-json", lines, { settings: { mappings: [mapping] } });
    expect(found.records).toMatchObject([{ layer: "client", method: "GET", decision: "failed", statedRun: { run: "7" } }]);
    expect(found.skipped).toHaveLength(1);
  });

  it("needs a time and a destination", () => {
    expect(() => defaultSettings({ mappings: [{ fields: { url: "u" } }] })).toThrow(/needs `time`/);
  });
});

it("names each column or key that it has no use for, once", () => {
  const csv = ["Time,URL,Action", "2026-03-02T10:00:00Z,https://a.example/,blocked"];
  expect(warningsOf("generic-csv", csv)).toEqual([expect.stringMatching(/^unused.*: Action$/)]);
  const record = { at: "2026-03-02T10:00:00Z", args: { url: "https://a.example/" }, ok: false };
  const settings = { mappings: [{ fields: { time: "at", url: "args.url" } }] };
  const warnings = warningsOf("generic-json", [record, { ...record, size: 1 }], { settings });
  expect(warnings.map((warning) => warning.split(": ")[1])).toEqual(["ok", "size"]);
});

it.each([{ status: 7 }, { port: 70_000 }, { duration_ms: -1 }, { dest_ip: "300.1" }, { layer: "cake" }])(
  "warns of %j",
  (fields) => {
    const record = { time: "2026-03-02T10:00:00Z", url: "https://a.example/", ...fields };
    expect(warningsOf("generic-json", record)).toEqual([`an impossible ${Object.keys(fields)} was left out`]);
  },
);
