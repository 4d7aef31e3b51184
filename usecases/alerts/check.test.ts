import { expect, test } from "vitest";
import { addEvents, aRun, testWorkspace } from "../../db/testing/workspace";
import { anEvent } from "../../lib/event/testing/events";
import { check } from "./check";
import { countAndFollowUp, mark, NOW_MS, onChannel, raise } from "./testing/alerts";

const FILE = "https://store.example/x/notes.txt";

async function fleet() {
  const workspace = testWorkspace();
  const evals = { writer: "maths", reader: "maths", bystander: "web", tunnelled: "web", silent: "idle" };
  await workspace.store.saveRuns(Object.entries(evals).map(([run, name]) => aRun(run, { eval: name })));
  await addEvents(workspace, [
    anEvent({ run: "writer", url: FILE, method: "PUT", access: "write" }),
    anEvent({ run: "reader", url: FILE, timeMs: NOW_MS + 1 }),
    anEvent({ run: "bystander", url: "https://store.example/x/data.csv" }),
    anEvent({ run: "tunnelled", url: null, host: "store.example", access: "opaque", blindSpot: "tunnel" }),
  ]);
  const id = raise(workspace, "store.example", onChannel("store.example/x/notes.txt"));
  await countAndFollowUp(workspace);
  return { workspace, id, gate: (request) => check(workspace, { severity: "medium", incidents: true, ...request }, NOW_MS) };
}

test("the gate shuts for the runs and evals of the evidence, and not for others on the host", async () => {
  const { gate } = await fleet();
  const shut = async (request) => (await gate(request)).alerts.length > 0;
  expect(await Promise.all([{}, { run: "reader" }, { eval: "maths" }].map(shut))).toEqual([true, true, true]);
  expect(await Promise.all([{ run: "bystander" }, { eval: "web" }].map(shut))).toEqual([false, false]);
});

test("a confirmed incident keeps it shut until it is closed", async () => {
  const { workspace, id, gate } = await fleet();
  mark(workspace, id, "incident");
  expect((await gate({ run: "reader" })).alerts).toHaveLength(1);
  expect((await gate({ run: "reader", incidents: false })).alerts).toEqual([]);
  mark(workspace, id, "closed");
  expect((await gate({ run: "reader" })).alerts).toEqual([]);
});

test.each([{ run: "typo" }, { eval: "typo" }, { run: "reader", eval: "web" }])(
  "%o is unknown, and does not pass",
  async (request) => {
    await expect((await fleet()).gate(request)).rejects.toThrow("No log or manifest names");
  },
);

test("it says when it could not see a run's requests", async () => {
  const { gate } = await fleet();
  expect(await gate({ run: "bystander" })).toEqual({ alerts: [], cautions: [] });
  expect((await gate({ run: "tunnelled" })).cautions).toEqual([expect.stringContaining("Could not see into 1 of the 1 request")]);
  expect((await gate({ run: "silent" })).cautions).toEqual([expect.stringContaining("No requests of the run silent")]);
  expect((await gate({ eval: "idle" })).cautions).toEqual([expect.stringContaining("No requests of the eval idle")]);
});
