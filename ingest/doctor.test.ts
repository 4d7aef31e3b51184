import { expect, test } from "vitest";
import { SNIPPETS } from "../lib/proxy/snippets";
import { DAY_MS } from "../lib/time/periods";
import { doctor } from "../usecases/traffic/doctor";
import { ingestPaths } from "./pipeline";
import { egressLine, logFolder, START_MS, squidLine } from "./testing/logs";

const DAY = DAY_MS / 1000;
const opened = (second) => egressLine(second, { url: `https://docs.example/${second}` });
const handshake = (second, user, error, more = `sport=${40_000 + (second % 1000)} bump=bump `) =>
  egressLine(second, { user, url: "docs.example:443" })
    .replace("GET", "CONNECT")
    .replace("TCP_MISS", "NONE_NONE")
    .replace("url=", `${more}err=${error} url=`);

async function examine(lines, fromMs?) {
  const logs = logFolder();
  await ingestPaths(logs.workspace, [logs.write("access.log", lines.join(""))]);
  await logs.workspace.store.refreshRollups();
  const { diagnoses } = await doctor(logs.workspace.store, fromMs, START_MS + 100 * DAY_MS);
  const [urls, runs, certificate] = diagnoses;
  return { urls, runs, certificate, outcomes: diagnoses.map(({ outcome }) => outcome), events: await logs.events() };
}

test("a stock log gets a remedy for each thing that it hides", async () => {
  const { urls, runs, outcomes } = await examine([
    squidLine(0, { user: "-", url: "docs.example:443" }).replace("GET", "CONNECT").replace("TCP_MISS", "TCP_TUNNEL"),
    squidLine(1, { user: "-", url: "http://docs.example/find?" }),
    squidLine(2, { user: "-" }),
    squidLine(3),
  ]);
  expect(outcomes).toEqual(["problem", "problem", "cannot_tell"]);
  expect(urls.summary).toBe("Requests with a whole URL: 50% of 4.");
  expect(urls.problems.map(({ setting }) => setting)).toEqual([SNIPPETS.startProxy, SNIPPETS.wholeQueries]);
  expect(runs.summary).toBe("Requests with a run: 25% of 4.");
});

test("a rejected CA is a failed request and no tunnel, with or without the fields of TLS", async () => {
  const { certificate, outcomes, events } = await examine([
    opened(0),
    handshake(10, "wary", "ERR_SECURE_ACCEPT_FAIL"),
    handshake(20, "wary", "ERR_SECURE_ACCEPT_FAIL", ""),
    handshake(30, "ssh", "ERR_PROTOCOL_UNKNOWN"),
  ]);
  expect(events.map(({ decision }) => decision)).toEqual(["allowed", "failed", "failed", "failed"]);
  expect(outcomes).toEqual(["ok", "ok", "problem"]);
  expect(certificate.summary).toContain("2 handshakes");
  expect(certificate.problems[0].finding).toContain("By wary, on the way to docs.example.");
});

test("it goes by the last days of the logs, or by the given time, and not by a stray time in the future", async () => {
  const lines = [handshake(0, "wary", "ERR_SECURE_ACCEPT_FAIL"), opened(30 * DAY), opened(9000 * DAY)];
  expect((await examine(lines)).outcomes).toEqual(["ok", "ok", "ok"]);
  expect((await examine(lines, START_MS)).outcomes).toEqual(["ok", "ok", "problem"]);
  expect((await examine(lines, START_MS + 31 * DAY_MS)).outcomes).toEqual(["cannot_tell", "cannot_tell", "cannot_tell"]);
});

test("plain HTTP says nothing about the CA, and an empty database nothing at all", async () => {
  expect((await examine([egressLine(0)])).outcomes).toEqual(["ok", "ok", "cannot_tell"]);
  await expect(examine([])).rejects.toThrow(/No events are stored/);
});
