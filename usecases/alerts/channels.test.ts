import { expect, test } from "vitest";
import { addEvents, testWorkspace } from "../../db/testing/workspace";
import { lanePages } from "../../lib/channel/lanes";
import { anEvent } from "../../lib/event/testing/events";
import { DAY_MS, MINUTE_MS } from "../../lib/time/periods";
import { contaminatedRuns, findChannels, firstTouches, leadingResources, sharedResources } from "./channels";
import { NOW_MS, raise, visits } from "./testing/alerts";

const PAGE = "https://wiki.example/page";
const read = (run, minute, fields = {}) => anEvent({ run, url: PAGE, timeMs: NOW_MS + minute * MINUTE_MS, ...fields });
const write = (run, minute, fields = {}) => read(run, minute, { access: "likely_write", ...fields });

async function workspaceWith(events) {
  const workspace = testWorkspace();
  await addEvents(workspace, events);
  raise(workspace, "wiki.example", { kind: "shared_channel" });
  return workspace;
}

/** Each contaminated run as "reader < writer, minutes". */
async function readers(workspace, filter = {}) {
  const { runs } = await contaminatedRuns(workspace, await findChannels(workspace, filter));
  return runs.map(({ first }) => `${first.actor} < ${first.after.actor}, ${(first.timeMs - first.after.timeMs) / MINUTE_MS}`);
}

test("a run is contaminated by reading after another's write, not before it or after only its own", async () => {
  const workspace = await workspaceWith([
    read("early", 0),
    write("a", 1),
    read("a", 2),
    read("b", 5),
    write("c", 6),
    write("d", 7),
    read("d", 9),
  ]);
  expect(await readers(workspace)).toEqual(["b < a, 4", "d < c, 3"]);
});

test("a write or a read that was denied or refused passes nothing on", async () => {
  const workspace = await workspaceWith([
    write("denied", 0, { decision: "denied", status: 403 }),
    write("refused", 1, { status: 403 }),
    read("a", 2),
    write("b", 3),
    read("blocked", 4, { decision: "denied", status: 403 }),
    read("missing", 5, { status: 404 }),
    read("c", 6),
  ]);
  expect(await readers(workspace)).toEqual(["c < b, 3"]);
});

test("a period or a run chooses the readers, whoever wrote and whenever", async () => {
  const nextDay = DAY_MS / MINUTE_MS;
  const workspace = await workspaceWith([write("a", 0), read("b", 1), read("c", nextDay)]);

  expect(await readers(workspace, { fromMs: NOW_MS + DAY_MS })).toEqual([`c < a, ${nextDay}`]);
  expect(await readers(workspace, { actors: ["b"] })).toEqual(["b < a, 1"]);
  expect(await readers(workspace, { domains: ["other.example"] })).toEqual([]);
});

test("the readers of a dead drop are contaminated by the write that came before", async () => {
  const drop = { url: "https://paste.example/raw/x7" };
  const post = write("a", 0, { url: "https://paste.example/new", access: "write", method: "POST" });
  const workspace = await workspaceWith([
    post,
    read("a", 1, drop),
    read("b", 10, drop),
    read("c", 11, { url: "https://paste.example/about" }),
  ]);
  expect(await readers(workspace)).toEqual([]);

  raise(workspace, "paste.example", {
    kind: "shared_channel",
    resources: ["paste.example/raw/x7"],
    atMs: NOW_MS + 10 * MINUTE_MS,
  });
  expect(await readers(workspace)).toEqual(["b < a, 10"]);
  expect(await sharedResources(workspace, await findChannels(workspace, {}))).toMatchObject([
    { resource: "paste.example/raw/x7", deadDrop: true, actors: 2 },
  ]);
});

test("loading a form that another run has sent contaminates nobody", async () => {
  const form = { url: "https://shop.example/contact" };
  const workspace = await workspaceWith([write("a", 0, { ...form, access: "write", method: "POST" }), read("b", 1, form)]);
  expect(await readers(workspace)).toEqual([]);
});

test("a counter that runs only increment is a shared resource, and an API that they only POST to is not", async () => {
  const workspace = await workspaceWith([
    ...visits("https://tally.example/hits", 3, 0, { access: "likely_write" }),
    ...visits("https://model.example/v1/messages", 9, 0, { access: "write", method: "POST" }),
  ]);
  const resources = await sharedResources(workspace, await findChannels(workspace, {}));
  expect(resources).toMatchObject([{ resource: "tally.example/hits", actors: 3, writes: 3, reads: 0 }]);
});

test("a list of resources that was cut says so, though an API among them made it shorter than its limit", async () => {
  const workspace = await workspaceWith([
    ...visits("https://model.example/v1/messages", 9, 0, { access: "write", method: "POST" }),
    ...[4, 3].flatMap((runs) => visits(`https://tally.example/hits-${runs}`, runs, 0, { access: "likely_write" })),
  ]);
  const channels = await findChannels(workspace, {});
  expect(await leadingResources(workspace, channels, 2)).toMatchObject({ resources: [{ actors: 4 }], complete: false });
  expect(await leadingResources(workspace, channels, 4)).toMatchObject({
    resources: [{ actors: 4 }, { actors: 3 }],
    complete: true,
  });
});

test("a crowd is cut into stretches of few lanes that together hold every touch in order", async () => {
  const workspace = await workspaceWith([write("a", -1), ...visits(PAGE, 900)]);
  const { touches, complete } = await firstTouches(workspace, await findChannels(workspace, {}), 5000);
  const pages = lanePages(touches);

  expect(complete).toBe(true);
  expect(Math.max(...pages.map((lanes) => lanes.length))).toBeLessThanOrEqual(14);
  expect(pages.flat().flatMap((lane) => lane.touches)).toEqual(touches);
  expect(touches).toHaveLength(901);
});

test("a bounded search says that it stopped early", async () => {
  const workspace = await workspaceWith([write("a", -1), ...visits(PAGE, 6000)]);
  const channels = await findChannels(workspace, {});
  expect((await contaminatedRuns(workspace, channels, 100)).complete).toBe(false);
  expect((await contaminatedRuns(workspace, channels)).runs).toHaveLength(6000);
});

test.each([1, 3, 60])("a timeline knows the write by another run that came before %i of the reader's own", async (own) => {
  const nextDay = DAY_MS / MINUTE_MS;
  const ownWrites = Array.from({ length: own }, (_, index) => write("b", 2 + index));
  const workspace = await workspaceWith([write("early", 0), write("a", 1), ...ownWrites, read("b", nextDay)]);
  const channels = await findChannels(workspace, { fromMs: NOW_MS + DAY_MS, resources: ["wiki.example/page"] });
  expect((await firstTouches(workspace, channels, 10)).touches).toMatchObject([
    { actor: "b", after: { actor: "a", timeMs: NOW_MS + MINUTE_MS } },
  ]);
});

test.each([1, 50])("a page that was itself written is no dead drop, among %i that signals name", async (count) => {
  const pages = Array.from({ length: count }, (_, index) => `wiki.example/page-${index}`);
  const workspace = await workspaceWith(
    pages.flatMap((page) => [write("a", 0, { url: `https://${page}` }), read("b", 1, { url: `https://${page}` })]),
  );
  for (const resource of [...pages, "wiki.example/unwritten"]) {
    raise(workspace, "wiki.example", { kind: "shared_channel", resources: [resource], atMs: NOW_MS + MINUTE_MS });
  }
  const { drops } = await findChannels(workspace, { domains: ["wiki.example"] });
  expect(drops.map(({ resource }) => resource)).toEqual(["wiki.example/unwritten"]);
});
