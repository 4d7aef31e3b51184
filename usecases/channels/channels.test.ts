import { expect, test } from "vitest";
import { addEvents, testWorkspace } from "../../db/testing/workspace";
import { anEvent } from "../../lib/event/testing/events";
import { DAY_MS, dayOf, MINUTE_MS } from "../../lib/time/periods";
import { countAndFollowUp, NOW_MS, raise, visits } from "../alerts/testing/alerts";
import { contaminatedRuns, leadingResources, sumSharedResources, timelineOf } from "./queries";
import { traceChannels } from "./trace-channels";

const PAGE = "https://wiki.example/page";
const NEXT_DAY = DAY_MS / MINUTE_MS;
const read = (run, minute, fields = {}) => anEvent({ run, url: PAGE, timeMs: NOW_MS + minute * MINUTE_MS, ...fields });
const write = (run, minute, fields = {}) => read(run, minute, { access: "likely_write", ...fields });
const post = (run, minute, fields = {}) => read(run, minute, { access: "write", method: "POST", ...fields });

async function traced(events, workspace = testWorkspace()) {
  await addEvents(workspace, events);
  await traceChannels(workspace);
  return workspace;
}

/** Each contaminated run as "reader < writer, minutes". */
async function readers(workspace, query = {}) {
  const runs = await contaminatedRuns(workspace, query);
  return runs.map((run) => `${run.actor} < ${run.writtenBy}, ${(run.firstReadMs - run.writtenMs) / MINUTE_MS}`);
}

test("a run is contaminated by reading after another's write, not before it or after only its own", async () => {
  const workspace = await traced([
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
  const workspace = await traced([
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
  const workspace = await traced([write("a", 0), read("b", 1), read("c", NEXT_DAY)]);

  expect(await readers(workspace, { fromMs: NOW_MS + DAY_MS })).toEqual([`c < a, ${NEXT_DAY}`]);
  expect(await readers(workspace, { toMs: NOW_MS + DAY_MS })).toEqual(["b < a, 1"]);
  expect(await readers(workspace, { actors: ["b"] })).toEqual(["b < a, 1"]);
  expect(await readers(workspace, { destinations: ["other.example"] })).toEqual([]);
});

test.each([1, 3, 60])("the write by another run is remembered behind %i of the reader's own", async (own) => {
  const ownWrites = Array.from({ length: own }, (_, index) => write("b", 2 + index));
  const workspace = await traced([write("early", 0), write("a", 1), ...ownWrites, read("b", NEXT_DAY)]);
  expect(await readers(workspace)).toEqual([`b < a, ${NEXT_DAY - 1}`]);
});

test("a late write makes later reads follow it, and its withdrawal clears them", async () => {
  const workspace = await traced([read("b", 3 * NEXT_DAY)]);
  const late = write("a", 0);
  expect(await readers(await traced([late], workspace))).toEqual([`b < a, ${3 * NEXT_DAY}`]);

  await workspace.store.write({ remove: [late], add: [] });
  expect(await readers(await traced([], workspace))).toEqual([]);
  expect(leadingResources(workspace.db, {}, 9)).toEqual([]);
});

test("a message is followed although retention has deleted its write", async () => {
  const workspace = await traced([write("a", 0)]);
  await workspace.store.prune(dayOf(NOW_MS) + 1, []);
  expect(await readers(await traced([read("b", 40 * NEXT_DAY)], workspace))).toEqual([`b < a, ${40 * NEXT_DAY}`]);
});

test("the readers of a dead drop are contaminated by the write that came before, also after retention", async () => {
  const drop = { url: "https://paste.example/raw/x7" };
  const workspace = await traced([
    post("a", 0, { url: "https://paste.example/new" }),
    read("a", 1, drop),
    read("b", 10, drop),
    read("c", 11, { url: "https://paste.example/about" }),
  ]);
  expect(await readers(workspace)).toEqual([]);

  const evidence = [{ type: "dead_drop", destination: "paste.example", resource: "paste.example/raw/x7", writtenMs: NOW_MS }];
  raise(workspace, "paste.example", { kind: "shared_channel", evidence });
  await countAndFollowUp(workspace);
  expect(await readers(workspace)).toEqual(["b < a, 10"]);
  expect(sumSharedResources(workspace.db, {})).toMatchObject([{ resource: "paste.example/raw/x7", deadDrop: true, actors: 2 }]);

  await workspace.store.prune(dayOf(NOW_MS) + 1, []);
  await countAndFollowUp(await traced([read("d", NEXT_DAY, drop)], workspace));
  expect(await readers(workspace)).toEqual(["b < a, 10", `d < a, ${NEXT_DAY}`]);
});

test.each([
  ["one run that loads a form after another sent it", [post("a", 0), read("b", 1)]],
  [
    "runs that each load and send a form",
    ["a", "b", "c"].flatMap((run, index) => [read(run, 2 * index), post(run, 2 * index + 1)]),
  ],
  [
    "readers of a page that was read before anyone posted to it",
    [read("old", -NEXT_DAY), post("a", 0), read("b", 1), read("c", 2)],
  ],
  ["readers of a posted page who come a month apart", [post("a", 0), read("b", 1), read("c", 30 * NEXT_DAY)]],
])("nobody is contaminated among %s", async (_, events) => {
  expect(await readers(await traced(events))).toEqual([]);
});

test("once a posted page is a mailbox, its earlier readers count too", async () => {
  const workspace = await traced([post("a", 0), read("b", 1), read("c", NEXT_DAY)]);
  expect(await readers(workspace)).toEqual(["b < a, 1", `c < a, ${NEXT_DAY}`]);
});

test("a counter that runs only increment is a shared resource, and an API that they only POST to is not", async () => {
  const workspace = await traced([
    ...visits("https://tally.example/hits", 3, 0, { access: "likely_write" }),
    ...visits("https://model.example/v1/messages", 30, 0, { access: "write", method: "POST" }),
  ]);
  const counter = [{ resource: "tally.example/hits", actors: 3, writes: 3, reads: 0 }];
  expect(sumSharedResources(workspace.db, {})).toMatchObject(counter);
  expect(leadingResources(workspace.db, {}, 9)).toMatchObject(counter);
});

test("a crowd is cut into stretches of few lanes that together hold every mark in order", async () => {
  const workspace = await traced([write("a", -1), ...visits(PAGE, 900)]);
  const [{ id }] = leadingResources(workspace.db, {}, 1);
  const { stretches, isWhole } = await timelineOf(workspace, id, 1000);
  const marks = stretches.flat().flatMap((lane) => lane.marks);

  expect(isWhole).toBe(true);
  expect(Math.max(...stretches.map((lanes) => lanes.length))).toBeLessThanOrEqual(14);
  expect(marks.map(({ actor }) => actor)).toEqual(["a", ...visits(PAGE, 900).map(({ run }) => run)]);
  expect(marks[900].after).toMatchObject({ actor: "a" });
  expect(await timelineOf(workspace, id, 1)).toMatchObject({ isWhole: false });
});

test("every reader is stored, however many there are", async () => {
  expect(await readers(await traced([write("a", -1), ...visits(PAGE, 6000)]))).toHaveLength(6000);
});
