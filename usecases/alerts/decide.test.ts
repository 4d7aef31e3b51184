import { expect, test } from "vitest";
import { testWorkspace } from "../../db/testing/workspace";
import { StoreUnavailableError } from "../../lib/store/event-store";
import { decide, undo } from "./decide";
import { ANA, BO, mark, raise, seen, stateOf, storyOf } from "./testing/alerts";

test("each change keeps its author and note, and undo is a new entry", async () => {
  const workspace = testWorkspace();
  const id = raise(workspace, "wiki.example");
  await mark(workspace, id, "investigating", ANA, "looking");
  await decide(workspace, { alerts: seen(workspace, id), state: null, note: "it is ours" }, BO);
  const { batch } = await mark(workspace, id, "expected", BO);
  undo(workspace.db, batch, BO);

  expect(stateOf(workspace, id)).toBe("investigating");
  expect(storyOf(workspace, id)).toEqual([
    "Ana decide investigating: looking",
    "Bo note: it is ours",
    "Bo decide expected",
    "Bo undo investigating",
  ]);
});

test("several decisions are undone in turn, and each only once", async () => {
  const workspace = testWorkspace();
  const id = raise(workspace, "wiki.example");
  const first = await mark(workspace, id, "investigating");
  const second = await mark(workspace, id, "incident");

  expect(undo(workspace.db, second.batch, ANA)).toMatchObject({ changed: 1 });
  expect(undo(workspace.db, second.batch, ANA)).toMatchObject({ changed: 0 });
  expect(undo(workspace.db, first.batch, ANA)).toMatchObject({ changed: 1 });
  expect(stateOf(workspace, id)).toBe("new");
});

test("a bulk decision is undone as one, except where somebody decided since", async () => {
  const workspace = testWorkspace();
  const ids = ["a.example", "b.example", "c.example"].map((domain) => raise(workspace, domain));
  await mark(workspace, ids[1], "investigating");
  const bulk = await decide(workspace, { alerts: seen(workspace, ...ids), state: "false_positive", note: null }, ANA);
  await mark(workspace, ids[2], "incident", BO);

  expect(bulk.changed).toBe(3);
  expect(undo(workspace.db, bulk.batch, ANA)).toMatchObject({ changed: 2, conflicts: 1 });
  expect(ids.map((id) => stateOf(workspace, id))).toEqual(["new", "investigating", "incident"]);
});

test("of two reviewers acting at once, the second overrules nothing and loses nothing", async () => {
  const workspace = testWorkspace();
  const id = raise(workspace, "wiki.example");
  const alerts = seen(workspace, id);
  await decide(workspace, { alerts, state: "incident", note: "answers posted" }, ANA);
  const late = await decide(workspace, { alerts, state: "expected", note: "our mirror" }, BO);

  expect(late).toMatchObject({ changed: 0, conflicts: 1 });
  expect(stateOf(workspace, id)).toBe("incident");
  expect(storyOf(workspace, id)).toEqual(["Ana decide incident: answers posted", "Bo conflict expected: our mirror"]);
});

test("two reviewers who agree are no conflict, and both notes stay", async () => {
  const workspace = testWorkspace();
  const id = raise(workspace, "wiki.example");
  const alerts = seen(workspace, id);
  await decide(workspace, { alerts, state: "incident", note: "one" }, ANA);

  expect(await decide(workspace, { alerts, state: "incident", note: "two" }, BO)).toMatchObject({ conflicts: 0 });
  expect(storyOf(workspace, id)).toEqual(["Ana decide incident: one", "Bo note: two"]);
});

test("a signal that the reviewer has not seen stops a dismissal, but not a confirmation", async () => {
  const workspace = testWorkspace();
  const id = raise(workspace, "wiki.example");
  const alerts = seen(workspace, id);
  raise(workspace, "wiki.example", { kind: "shared_channel", severity: "critical" });

  expect(await decide(workspace, { alerts, state: "expected", note: null }, ANA)).toMatchObject({ changed: 0, conflicts: 1 });
  expect(await decide(workspace, { alerts, state: "incident", note: null }, ANA)).toMatchObject({ changed: 1, conflicts: 0 });
});

test("triage works while the event store is down", async () => {
  const workspace = testWorkspace();
  const id = raise(workspace, "wiki.example");
  workspace.store.aggregate = () => Promise.reject(new StoreUnavailableError("a shard is down"));
  await mark(workspace, id, "expected");
  expect(stateOf(workspace, id)).toBe("expected");
});
