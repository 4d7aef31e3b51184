import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { findAlerts } from "../../db/alerts/find-alerts";
import { signalsSince } from "../../db/alerts/signals";
import { testWorkspace } from "../../db/testing/workspace";
import { groupBy } from "../../lib/collections";
import { bySequence } from "../../lib/detectors/sweep";
import { dayOf } from "../../lib/time/periods";
import { analyse } from "../analyse";
import { createVariedFleet } from "../demo/create-fleet";
import { egressLine, flowLines, lookupLines, MANIFEST_HEADER, manifestLine } from "../demo/log-lines";
import { Random } from "../demo/random";
import { ingestPaths } from "../pipeline";
import { importRuns } from "../runs/import-runs";

const folder = mkdtempSync(join(tmpdir(), "egresscope-order-"));
afterAll(() => rmSync(folder, { recursive: true }));

/** A generated fleet, thinned to keep the test quick, as a manifest and one folder of logs for each day. */
function writeDays() {
  const fleet = createVariedFleet(1, Date.UTC(2026, 6, 1) - 1);
  const [, ...planted] = fleet.incidents.flatMap(({ domain }) => (domain === null || domain.startsWith("eval-") ? [] : domain));
  const isInIncident = (run) =>
    run.directFlows.length + run.lookups.length > 0 ||
    run.requests.some(({ url }) => planted.some((domain) => url.includes(domain)));
  const runs = fleet.runs.filter((run, index) => index % 12 === 0 || isInIncident(run));

  const manifest = join(folder, "runs.csv");
  writeFileSync(manifest, [MANIFEST_HEADER, ...runs.map(manifestLine)].join("\n"));
  const logs = {
    "proxy.log": runs.flatMap((run) => run.requests.map((request) => egressLine(run, request))),
    "flow.log": runs.flatMap(flowLines),
    "dns.log": runs.flatMap(lookupLines),
  };
  const files = Object.entries(logs).flatMap(([name, lines]) =>
    [
      ...groupBy(
        lines.sort((a, b) => a[0] - b[0]),
        ([writtenMs]) => dayOf(writtenMs),
      ),
    ].map(([day, ofDay]) => {
      mkdirSync(join(folder, `${day}`), { recursive: true });
      const path = join(folder, `${day}`, name);
      writeFileSync(path, ofDay.map(([, text]) => `${text}\n`).join(""));
      return { day, path, name };
    }),
  );
  return { manifest, files: files.sort((a, b) => a.day - b.day) };
}

/** Reads each step's files and analyses after each step. */
async function signalsAfter(steps, manifest) {
  const workspace = testWorkspace();
  for (const step of steps) {
    if (step === manifest) await importRuns(workspace, [manifest]);
    else
      for (const [source, files] of groupBy(step, ({ name }) => name))
        await ingestPaths(
          workspace,
          files.map(({ path }) => path),
          { source },
        );
    await analyse(workspace);
  }
  const totals = findAlerts(workspace.db, {}, 0).map((alert) => [alert.id, alert.totals]);
  return { signals: signalsSince(workspace.db, 0).sort(bySequence), totals };
}

const { manifest, files } = writeDays();

test("day by day, all at once and in shuffled files end in the same signals and totals", async () => {
  const atOnce = await signalsAfter([manifest, files], manifest);
  const kinds = "beacon dns_tunnel dormant_hot proxy_bypass relay risky_service shared_channel upload write".split(" ");
  expect(atOnce.signals.map(({ kind }) => kind)).toEqual(expect.arrayContaining(kinds));

  expect(await signalsAfter([manifest, ...groupBy(files, ({ day }) => day).values()], manifest)).toEqual(atOnce);

  const shuffled = new Random(1).shuffled(files);
  const [early, middle, late] = [0, 1, 2].map((third) => shuffled.filter((_, index) => index % 3 === third));
  expect(await signalsAfter([early, middle, manifest, late], manifest)).toEqual(atOnce);
});
