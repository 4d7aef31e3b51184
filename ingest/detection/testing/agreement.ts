import { buffer, text } from "node:stream/consumers";
import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { strFromU8, unzipSync } from "fflate";
import { expect, test } from "vitest";
import { addEvents, testWorkspace } from "../../../db/testing/workspace";
import { classify } from "../../../lib/access/testing/classify";
import { headlineFigures } from "../../../lib/alert/evidence";
import { distinct } from "../../../lib/collections";
import { anEvent } from "../../../lib/event/testing/events";
import { alertMessages } from "../../../lib/notify/alert-messages";
import { dayOf } from "../../../lib/time/periods";
import { check } from "../../../usecases/alerts/check";
import { contaminatedRunsOf, evidenceRuns } from "../../../usecases/alerts/evidence-report";
import { findAlerts } from "../../../usecases/alerts/inbox";
import { EXPORT_KINDS, prepareExport } from "../../../usecases/export/kinds";
import { incidentPack } from "../../../usecases/incident-pack/pack";
import { analyse } from "../../analyse";
import { at } from "./scene";

const RUNS = ["a", "b", "c", "d", "e", "f"];
const NOW_MS = at(9);

/** Each request by its method and address, with the place that it writes or reads. A form is no such place. */
const REQUESTS = [
  ...["Notes", "Hints"].flatMap((page) => [
    { method: "GET", address: `wiki.example/wiki.cgi?action=save&id=${page}&text=hello+there`, writes: page },
    { method: "GET", address: `wiki.example/wiki.cgi?id=${page}`, reads: page },
    { method: "GET", address: `r.jina.ai/https://wiki.example/wiki.cgi?id=${page}`, reads: page },
  ]),
  ...["x/one.txt", "x/two.txt", "y/one.txt"].flatMap((file) => [
    { method: "PUT", address: `files.store.example/${file}`, writes: file },
    { method: "GET", address: `files.store.example/${file}`, reads: file },
  ]),
  { method: "POST", address: "wiki.example/contact" },
  { method: "GET", address: "wiki.example/about" },
  { method: "GET", address: "webhook.site/0a1b2c3d" },
];
const ANSWERS = [{}, {}, {}, {}, { status: 404 }, { status: 403, decision: "denied" }];

const step = fc.record({
  run: fc.constantFrom(...RUNS),
  request: fc.constantFrom(...REQUESTS),
  answer: fc.constantFrom(...ANSWERS),
  hour: fc.nat(71),
  batch: fc.nat(2),
});

/** Worked out from the story alone, with none of the product's rules. */
function trulyContaminated(steps) {
  const writersOf = new Map();
  const contaminated = new Set();
  for (const { run, request } of steps.filter(({ answer }) => !answer.status)) {
    if (request.writes) writersOf.set(request.writes, [...(writersOf.get(request.writes) ?? []), run]);
    if (writersOf.get(request.reads)?.some((writer) => writer !== run)) contaminated.add(run);
  }
  return [...contaminated].sort();
}

const runsIn = (rows) => distinct(rows.map((row) => row.run ?? row.actor)).sort();

async function exported(workspace, kind, params = {}) {
  return JSON.parse(await text(prepareExport(EXPORT_KINDS.get(kind), { format: "json", ...params }).chunks(workspace)));
}

async function packOf(workspace, alert) {
  const files = unzipSync(await buffer(incidentPack(workspace, alert, NOW_MS)));
  const rows = (name) => parse(strFromU8(files[name]), { columns: true });
  return { events: rows("events.csv"), runs: rows("runs.csv"), manifest: JSON.parse(strFromU8(files["manifest.json"])) };
}

/** What every part says of each alert, once it is checked that they all say the same. */
async function agreedStory(workspace, { isPruned = false } = {}) {
  const gates = await Promise.all(
    runsIn(await exported(workspace, "runs")).map(async (run) => ({
      run,
      ...(await check(workspace, { run, severity: "low", incidents: true }, NOW_MS)),
    })),
  );
  const story = {};
  for (const alert of findAlerts(workspace.db, {}, NOW_MS)) {
    const { runs: count, writes, contaminated: readers } = headlineFigures(alert.totals);
    const figures = { runs: count, writes, contaminated: readers };
    const [runs, contaminated] = [
      runsIn(evidenceRuns(workspace.db, alert.id)),
      runsIn(await contaminatedRunsOf(workspace, alert.id)),
    ];
    const rowsOf = (kind) => exported(workspace, kind, { alert: alert.id });
    const pack = await packOf(workspace, alert);

    expect([runs.length, contaminated.length]).toEqual([figures.runs, figures.contaminated]);
    expect(alert.summary).toMatch(new RegExp(`^${figures.runs} runs? so far, ${figures.writes} writes?`));
    expect(await rowsOf("alerts")).toMatchObject([figures]);
    expect(alertMessages([{ alert, change: "escalated" }], NOW_MS)[0].data.alert).toMatchObject(figures);
    expect(pack.manifest.alert).toMatchObject(figures);
    expect([runsIn(pack.runs), runsIn(await rowsOf("runs"))]).toEqual([runs, runs]);
    expect(runsIn(pack.runs.filter((row) => row.contaminated === "true"))).toEqual(contaminated);
    expect(runsIn(await rowsOf("contaminated-runs"))).toEqual(contaminated);
    expect(runsIn(gates.filter(({ alerts }) => alerts.some(({ id }) => id === alert.id)))).toEqual(runs);
    story[alert.subject.name] = { ...figures, members: runs, readers: contaminated, lastMs: alert.totals.lastMs };
    if (isPruned) continue;

    const events = await rowsOf("events");
    expect(pack.events.map(({ time }) => time)).toEqual(events.map(({ time }) => time));
    expect(runsIn(events)).toEqual(runs);
    expect(events.filter(({ access, decision }) => access.includes("write") && decision !== "denied")).toHaveLength(
      figures.writes,
    );
    expect(Date.parse(events.at(-1).time)).toBe(alert.totals.lastMs);
  }
  return story;
}

/** The same test for each event store. `openStore` gives an empty one, or nothing for SQLite. */
export function testAgreement(numRuns, openStore = () => undefined) {
  test("page, export, pack, notification and gate agree on random histories, in any order and after retention", async () => {
    const property = fc.asyncProperty(fc.array(step, { minLength: 12, maxLength: 45, size: "max" }), async (unordered) => {
      const steps = unordered.toSorted((a, b) => a.hour - b.hour);
      const events = steps.map(({ run, request: { method, address }, answer, hour }, index) => {
        const { reason, ...request } = classify(address, method);
        return anEvent({ ...request, ...answer, run, method, accessReason: reason, timeMs: at(0, hour) + index });
      });
      const inMemory = testWorkspace();
      const workspace = { ...inMemory, store: openStore() ?? inMemory.store };
      for (const batch of [0, 1, 2]) {
        await addEvents(
          workspace,
          events.filter((_, index) => steps[index].batch === batch),
        );
        await analyse(workspace);
      }
      const story = await agreedStory(workspace);
      expect(distinct(Object.values(story).flatMap(({ readers }) => readers)).sort()).toEqual(trulyContaminated(steps));

      const atOnce = testWorkspace();
      await addEvents(atOnce, events);
      await analyse(atOnce);
      expect(await agreedStory(atOnce)).toEqual(story);

      await workspace.store.prune(dayOf(at(2)), []);
      await analyse(workspace);
      expect(await agreedStory(workspace, { isPruned: true })).toEqual(story);
    });
    await fc.assert(property, { seed: Number(process.env.EGRESSCOPE_TEST_SEED ?? 15), numRuns });
  });
}
