import fc from "fast-check";
import { expect, test } from "vitest";
import { Normaliser } from "../../lib/event/normalise";
import { FIELD, ROW_WIDTH, unpackEvents } from "../../lib/event/packed-events";
import { AddressBook } from "../../lib/reconcile/address-book";
import { defaultSettings } from "../../lib/settings/settings";
import { squidNative } from "../parsers/squid/squid";
import { START_MS, squidLine } from "../testing/logs";
import { LineReader } from "./line-reader";

const LEASES = [
  { run: "early", clientIp: "10.0.0.1", startedMs: START_MS, endedMs: START_MS + 30_000 },
  { run: "late", clientIp: "10.0.0.1", startedMs: START_MS + 60_000, endedMs: null },
];

/** Reads each text as a batch, and also says how many lines the parser saw. */
function read(texts, { cutLine, settings = defaultSettings(), flagRun }) {
  const normaliser = new Normaliser(settings, new AddressBook(LEASES));
  const parse = squidNative.createParser({ settings, isInternal: normaliser.isInternal });
  let parsed = 0;
  const counting = (line, sink) => {
    parsed++;
    parse(line, sink);
  };
  const reader = new LineReader(counting, null, normaliser, { source: "squid", path: "/logs/access.log", flagRun }, cutLine);
  const batches = texts.map((text) => {
    reader.read([Buffer.from(text)]);
    const { events, ...rest } = reader.take();
    const hashes = [...events.numbers].filter((_, index) => index % ROW_WIDTH === FIELD.resourceHash);
    return { ...rest, events: [...unpackEvents(events)], hashes };
  });
  return { batches, parsed };
}

function expectSame(texts, options = {}) {
  const quick = read(texts, { ...options, cutLine: squidNative.cutLine });
  expect(quick.batches).toEqual(read(texts, options).batches);
  return quick.parsed;
}

/** A few values for each log, so that they recur in every combination. */
const few = (usual, unusual) =>
  fc
    .subarray(unusual, { maxLength: Math.min(3, unusual.length) })
    .map((chosen) => fc.oneof({ weight: 6, arbitrary: fc.constantFrom(...usual) }, fc.constantFrom(usual[0], ...chosen)));

const FIELDS = {
  time: few(
    [0, 10, 45, 70].map((second) => `${START_MS / 1000 + second}.250`),
    ["0000000000.001", "177789600.2500", "17778960x0.250"],
  ),
  duration: few(["     7", "123456"], ["-", "0", "9999999999", "1e3"]),
  client: few(["10.0.0.1", "10.0.0.2"], ["-", "203.0.113.9", "2001:DB8::1", ""]),
  result: few(
    ["TCP_MISS/200", "TCP_DENIED/403", "TCP_TUNNEL/500"],
    ["TCP_DENIED/200", "TCP_DENIED/407", "NONE_NONE/000", "NONE_NONE/403", "TCP_MISS/503", "TCP_MISS/099", "tcp"],
  ),
  size: few(["0", "5120"], ["-", "12345678901"]),
  method: few(["GET", "GET", "POST"], ["CONNECT", "get", "NONE", "-", "PUT"]),
  origin: few(
    ["https://www.docs.example", "http://mirror.internal"],
    [
      "docs.example:443",
      ...[
        "https://Docs.Example.",
        "https://docs.example:8443",
        "https://u:p@docs.example",
        "http://[2001:db8::7]",
        "http://www.io",
      ],
      ...["http://198.51.100.7", "https://r.jina.ai", "https://ntfy.sh", "https://docs.example?a=", "ftp://docs.example", "-"],
      ...[
        "error:invalid-request",
        "cache_object://localhost",
        `https://ghp_${"a1".repeat(12)}.example`,
        "https://bücher.example",
      ],
    ],
  ),
  path: few(
    ["/", "/guide/intro.html", "/simple/tool/"],
    [
      "",
      ...["/a?", "/a?token=abcdef123456", "/a?room=7", "/w.cgi?action=save&id=P&text=hi", "/a#b", "//a/../b", "/a%20b", "/é"],
      ...["/squid-internal-mgr/info", "/proxy?url=https://other.example/", "/kv/set/a/1", "/a\tb", "/a b", "/a\0b", "/a\rb"],
      ...[`/hf_${"x".repeat(34)}`, "/a;room=7", "/a&room=7", `/${"x".repeat(5000)}`, `/${"x".repeat(70_000)}`],
    ],
  ),
  tunnel: few([null, null, "docs.example:443"], ["198.51.100.7:22", "[2001:db8::7]:443", "docs.example", "docs.example:443/a"]),
  user: few(["run-1", "-"], ["run-2", "a%20b", "team/run-3", "two words"]),
  hierarchy: few(
    ["HIER_DIRECT/198.51.100.7", "HIER_NONE/-"],
    ["FIRSTUP_PARENT/10.0.0.9", "HIER_DIRECT/2001:DB8::7", "HIER_NONE"],
  ),
  ending: few([" text/html\n"], [" -\r\n", " - extra\n", " \n", "\n", " -\n\n"]),
};

const logs = fc.record(FIELDS).chain((fields) => {
  const line = fc
    .record(fields)
    .map(({ time, duration, client, result, size, method, origin, path, tunnel, user, hierarchy, ending }) => {
      const request = tunnel ? ["CONNECT", tunnel] : [method, origin + path];
      return [time, duration, client, result, size, ...request, user, hierarchy].join(" ") + ending;
    });
  const text = fc.array(line, { minLength: 60, maxLength: 120 }).map((lines) => lines.join(""));
  return fc.tuple(text, text);
});

const options = fc.constantFrom(
  {},
  { flagRun: "flagged" },
  { settings: defaultSettings({ runs: { user_pattern: "/(.+)$" }, sites: [{ host: "docs.example", secrets: ["room"] }] }) },
);

test("any log gives the same events, counts and remarks with the shortcut as without", () => {
  let spared = 0;
  const property = fc.property(logs, options, (texts, chosen) => {
    spared += texts.join("").split("\n").filter(Boolean).length - expectSame(texts, chosen);
  });
  fc.assert(property, { seed: 7, numRuns: 150 });
  expect(spared).toBeGreaterThan(5000);
});

test("the parser sees only the lines that bring a new sender, endpoint or result", () => {
  const lines = Array.from({ length: 3000 }, (_, second) => squidLine(second, { user: `run-${second % 3}` }));
  expect(expectSame([lines.slice(0, 2000).join(""), lines.slice(2000).join("")])).toBe(3);
});

test("identical lines, and a last line without a newline, are each an event", () => {
  const line = squidLine(1);
  expectSame([line + line + line.trimEnd()]);
  const [{ events }] = read([line + line + line.trimEnd()], { cutLine: squidNative.cutLine }).batches;
  expect(new Set(events.map(({ fingerprint }) => fingerprint)).size).toBe(3);
});
