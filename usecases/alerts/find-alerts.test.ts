import { expect, test } from "vitest";
import { findAlerts, neighboursInInbox } from "../../db/alerts/find-alerts";
import { addEvents, testWorkspace } from "../../db/testing/workspace";
import { anEvent } from "../../lib/event/testing/events";
import { DAY_MS } from "../../lib/time/periods";
import { INBOX } from "../../lib/triage/inbox";
import { alertExportRows } from "./export-alerts";
import { ANA, countAndFollowUp, mark, NOW_MS, onChannel, raise } from "./testing/alerts";

const names = ({ db }, query, page) => findAlerts(db, query, NOW_MS, page).map(({ subject }) => subject.name);

test("the inbox has open alerts of medium severity and above, the worst and then the latest first", async () => {
  const workspace = testWorkspace();
  raise(workspace, "low.example", { severity: "low" });
  raise(workspace, "old.example", { atMs: NOW_MS - DAY_MS });
  const recent = raise(workspace, "recent.example");
  const worst = raise(workspace, "worst.example", { severity: "critical", atMs: NOW_MS - 9 * DAY_MS });
  const done = raise(workspace, "done.example", { severity: "high" });
  await mark(workspace, done, "expected");

  expect(names(workspace, INBOX)).toEqual(["worst.example", "recent.example", "old.example"]);
  expect(names(workspace, INBOX, { limit: 1, offset: 1 })).toEqual(["recent.example"]);
  expect(neighboursInInbox(workspace.db, done, NOW_MS)).toEqual({ previous: worst, next: recent });
});

test("search finds every word in names, signals and notes, and takes wildcards and quotes as text", async () => {
  const workspace = testWorkspace();
  await mark(workspace, raise(workspace, "wiki.example", { resources: ["wiki.example/Answers"] }), "incident", ANA, "100% ours");
  raise(workspace, "paste.example", { kind: "risky_service" });
  const found = (search) => names(workspace, { search });

  expect(["WIKI", "answers ana", "100%", "%"].map(found)).toEqual(Array(4).fill(["wiki.example"]));
  expect(found("risky")).toEqual(["paste.example"]);
  expect(["wiki paste", "w_ki", "' or 1=1 --", "\\"].flatMap(found)).toEqual([]);
});

test("a domain finds its own alert and those that name it", () => {
  const workspace = testWorkspace();
  raise(workspace, "target.example", { kind: "relay", domains: ["relay.example"] });
  raise(workspace, { type: "eval", name: "launch" }, { domains: ["brought.example"] });

  expect(names(workspace, { domains: ["relay.example"] })).toEqual(["target.example"]);
  expect(names(workspace, { domains: ["brought.example"] })).toEqual(["launch"]);
  expect(names(workspace, { domains: ["launch"] })).toEqual([]);
});

test("a run is part of an alert if it touched the evidence, not merely the same busy host or an earlier day", async () => {
  const workspace = testWorkspace();
  const at = (run, url, timeMs, access = "read") => anEvent({ run, url, timeMs, access });
  await addEvents(workspace, [
    at("earlier", "https://wiki.example/", NOW_MS - 9 * DAY_MS),
    at("visitor", "https://wiki.example/", NOW_MS),
    at("writer", "https://store.example/notes", NOW_MS, "write"),
    at("reader", "https://store.example/notes", NOW_MS + 1000),
    at("bystander", "https://store.example/dataset", NOW_MS + 2000),
  ]);
  raise(workspace, "wiki.example", { kind: "write", severity: "low", sinceMs: NOW_MS - 20 * DAY_MS });
  raise(workspace, "wiki.example");
  raise(workspace, "store.example", onChannel("store.example/notes"));
  await countAndFollowUp(workspace);
  const of = async (filter) => (await alertExportRows(workspace, filter)).map(({ subject }) => subject);

  expect(await Promise.all(["earlier", "visitor", "writer", "reader", "bystander"].map((run) => of({ actors: [run] })))).toEqual([
    [],
    ["wiki.example"],
    ["store.example"],
    ["store.example"],
    [],
  ]);
  expect(await of({ access: ["write"] })).toEqual(["store.example"]);
  expect(await of({ fromMs: NOW_MS + DAY_MS })).toEqual([]);
});
