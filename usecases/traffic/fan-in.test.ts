import { beforeAll, describe, expect, test } from "vitest";
import { resourceId } from "../../db/channels/traces";
import { addEvents, aRun, testWorkspace } from "../../db/testing/workspace";
import { sumOf } from "../../lib/collections";
import { anEvent } from "../../lib/event/testing/events";
import { NO_EVAL } from "../../lib/graph/fan-in";
import { sumCounts } from "../../lib/graph/traffic-kind";
import { dayOf, periodOfDays } from "../../lib/time/periods";
import { traceChannels } from "../channels/trace-channels";
import { channelFanIn, fanInOf } from "./fan-in";
import { runDestinations, runGraph } from "./run";

const DAY = periodOfDays(dayOf(anEvent().timeMs));
const names = (count) => Array.from({ length: count }, (_, index) => `run-${index}`);

function expectLinksToAddUp({ origins, targets, edges }) {
  for (const target of targets) {
    const own = edges.filter((edge) => edge.target === target.id);
    expect(sumCounts(own.map((edge) => edge.counts))).toEqual(target.counts);
    expect(sumOf(own, (edge) => edge.actors)).toBe(target.actors);
  }
  expect(new Set(edges.map((edge) => edge.origin))).toEqual(new Set(origins.map((origin) => origin.id)));
}

describe("900 runs on one wiki, in a fleet of 2,000", () => {
  const workspace = testWorkspace();
  const { store } = workspace;

  beforeAll(async () => {
    await store.saveRuns(names(2000).map((run, index) => aRun(run, { eval: ["maths", "web", null][index % 3] })));
    await addEvents(workspace, [
      ...names(2000).map((run) => anEvent({ run, host: "api.hub.example" })),
      ...names(900).map((run) => anEvent({ run, url: "https://wiki.example/Notes", timeMs: DAY.toMs - 1 })),
      anEvent({ run: "run-898", url: "https://wiki.example/Notes", access: "likely_write" }),
      anEvent({ run: "run-1", url: "https://wiki.example/About" }),
      anEvent({ run: "run-1", host: "alone.example" }),
      ...["run-1", "run-1500"].map((run) => anEvent({ run, host: "rare.example" })),
    ]);
  });

  test("are grouped by eval, with the hub folded away", async () => {
    const graph = await fanInOf(workspace, DAY);
    expect(graph.hubs).toEqual([{ domain: "hub.example", actors: 2000 }]);
    expect(graph.targets.map((target) => target.id)).toEqual(["wiki.example", "rare.example", "alone.example"]);
    expect(graph.origins.map((origin) => origin.kind)).toEqual(["eval", "eval", "eval"]);
    expectLinksToAddUp(graph);
  });

  test("a pinned domain comes first, even a hub", async () => {
    const graph = await fanInOf(workspace, DAY, { pinned: ["hub.example"] });
    expect([graph.targets[0].id, graph.hubs]).toEqual(["hub.example", []]);
  });

  test.each(["web", NO_EVAL])("the group %s expands to a few runs and a remainder", async (expand) => {
    const graph = await fanInOf(workspace, { ...DAY, domains: ["wiki.example"] }, { expand });
    expect(graph.origins.filter((origin) => origin.kind === "run")).toHaveLength(20);
    expect(graph.origins.find((origin) => origin.kind === "more_runs").actors).toBe(280);
    expect(graph.origins.some((origin) => origin.name === "run-898")).toBe(expand === "web");
    expectLinksToAddUp(graph);
  });

  test("goes down to a domain's resources, or to the shared ones of all domains", async () => {
    await traceChannels(workspace);
    const own = await fanInOf(workspace, { ...DAY, domains: ["wiki.example"] }, { level: "resources" });
    expect(own.targets.map((target) => target.id)).toEqual(["wiki.example/Notes", "wiki.example/About"]);
    expectLinksToAddUp(own);
    const shared = await fanInOf(workspace, DAY, { level: "resources" });
    expect(shared.targets.map((target) => [target.id, target.actors])).toEqual([["wiki.example/Notes", 900]]);

    const stored = await channelFanIn(workspace, [resourceId("wiki.example/Notes")], {});
    expect(stored.targets).toEqual(shared.targets);
    expectLinksToAddUp(stored);
  });

  test("a run meets others only at uncommon destinations, and knows where no peer went", async () => {
    const subject = { actor: "run-1", run: "run-1", eval: "web", life: DAY };
    const { destinations, allPeers } = await runDestinations(store, { ...DAY, actors: ["run-1"] }, subject, []);
    expect(allPeers).toBe(666);
    expect(destinations.map((row) => [row.destination, row.otherActors, row.peers])).toEqual([
      ["alone.example", 0, 0],
      ["rare.example", 1, 0],
      ["wiki.example", 899, 299],
      ["hub.example", 1999, 666],
    ]);
    const graph = await runGraph(store, subject, destinations, undefined);
    expect(graph.origins.map((origin) => origin.name)).toEqual(["run-1", "run-1500"]);
  });
});

test("a few runs are drawn one by one, and clients stand in where no run is known", async () => {
  const workspace = testWorkspace();
  await addEvents(workspace, [anEvent({ run: "run-1" }), anEvent({ run: null, client: "10.0.0.9", decision: "denied" })]);
  const graph = await fanInOf(workspace, DAY);
  expect(graph.origins.map(({ kind, name }) => [kind, name])).toEqual([
    ["client", "10.0.0.9"],
    ["run", "run-1"],
  ]);
  expect(graph.hubs).toEqual([]);
  expectLinksToAddUp(graph);
});

test("a crowd of evals ends in one node for the rest", async () => {
  const workspace = testWorkspace();
  await workspace.store.saveRuns(names(100).map((run, index) => aRun(run, { eval: `eval-${index % 50}` })));
  await addEvents(
    workspace,
    names(100).map((run) => anEvent({ run })),
  );
  const graph = await fanInOf(workspace, DAY, { showHubs: true });
  expect(graph.origins).toHaveLength(15);
  expect(graph.origins.at(-1)).toMatchObject({ kind: "more_evals", evals: 36, actors: 72 });
  expectLinksToAddUp(graph);
});
