import { describe, expect, test } from "vitest";
import { countAlerts } from "../../db/alerts/find-alerts";
import { suppress } from "../../db/alerts/suppressions";
import { addEvents, testWorkspace } from "../../db/testing/workspace";
import { DAY_MS } from "../../lib/time/periods";
import { INBOX } from "../../lib/triage/inbox";
import { undo } from "./decide";
import { ANA, countAndFollowUp, mark, NOW_MS, onChannel, raise, seen, stateOf, storyOf, visits } from "./testing/alerts";

const PAGE = "https://wiki.example/page";
const LATER = { atMs: NOW_MS + DAY_MS };

async function dismissed(state = "expected", signal = {}) {
  const workspace = testWorkspace();
  await addEvents(workspace, visits(PAGE, 5));
  const id = raise(workspace, "wiki.example", signal);
  await countAndFollowUp(workspace);
  await mark(workspace, id, state);
  return { workspace, id };
}

test.each([
  [
    "a new kind of signal",
    (w) => raise(w, "wiki.example", { kind: "beacon", severity: "low" }),
    "A new kind of signal fired: beacon.",
  ],
  ["a higher severity", (w) => raise(w, "wiki.example", { severity: "high", ...LATER }), "The severity rose to high."],
  ["a first write", (w) => addEvents(w, visits(PAGE, 1, 1, { access: "likely_write" })), "Runs wrote to it for the first time."],
  [
    "three times the runs",
    (w) => addEvents(w, visits(PAGE, 15, 2)),
    "15 runs in one day, against at most 5 when it was dismissed.",
  ],
])("a dismissed alert reopens once on %s", async (_, escalate, reason) => {
  const { workspace, id } = await dismissed();
  await escalate(workspace);
  await countAndFollowUp(workspace, NOW_MS);
  await countAndFollowUp(workspace, NOW_MS);

  expect(stateOf(workspace, id)).toBe("new");
  expect(storyOf(workspace, id)).toEqual(["Ana decide expected", `Egresscope reopen new: ${reason}`]);

  await mark(workspace, id, "expected");
  await countAndFollowUp(workspace, NOW_MS);
  expect(stateOf(workspace, id)).toBe("expected");
});

test("weeks of the same traffic, a denied write and a repeat of the signal reopen nothing", async () => {
  const { workspace, id } = await dismissed();
  for (let day = 1; day <= 20; day++) await addEvents(workspace, visits(PAGE, 6, day));
  await addEvents(workspace, visits(PAGE, 1, 21, { access: "write", decision: "denied" }));
  raise(workspace, "wiki.example", LATER);
  await countAndFollowUp(workspace, NOW_MS);
  expect(stateOf(workspace, id)).toBe("expected");
});

test("a closed alert reopens when the same thing happens again", async () => {
  const { workspace, id } = await dismissed("closed");
  await countAndFollowUp(workspace, NOW_MS);
  expect(stateOf(workspace, id)).toBe("closed");

  raise(workspace, "wiki.example", LATER);
  await countAndFollowUp(workspace, NOW_MS);
  expect(storyOf(workspace, id).at(-1)).toBe("Egresscope reopen new: It happened again.");
});

test("one expected outage of a source does not excuse the next", async () => {
  const workspace = testWorkspace();
  const source = { type: "source", name: "proxy" };
  const id = raise(workspace, source, { kind: "blind_spot" });
  await mark(workspace, id, "expected");
  raise(workspace, source, { kind: "blind_spot", ...LATER });
  await countAndFollowUp(workspace, NOW_MS);
  expect(stateOf(workspace, id)).toBe("new");
});

test("an incident stays an incident", async () => {
  const { workspace, id } = await dismissed("incident");
  raise(workspace, "wiki.example", { kind: "write", severity: "high" });
  await countAndFollowUp(workspace, NOW_MS);
  expect(stateOf(workspace, id)).toBe("incident");
});

test("a channel on a busy host reopens for more runs on the channel, not for a big day of the fleet", async () => {
  const workspace = testWorkspace();
  const file = "https://store.example/notes.txt";
  await addEvents(workspace, [
    ...visits(file, 1, 0, { access: "write" }),
    ...visits(file, 3),
    ...visits("https://store.example/a", 10),
  ]);
  const id = raise(workspace, "store.example", onChannel("store.example/notes.txt"));
  await countAndFollowUp(workspace);
  await mark(workspace, id, "expected");

  await addEvents(workspace, visits("https://store.example/a", 60, 1));
  await countAndFollowUp(workspace, NOW_MS);
  expect(stateOf(workspace, id)).toBe("expected");

  await addEvents(workspace, visits(file, 9, 2));
  await countAndFollowUp(workspace, NOW_MS);
  expect(stateOf(workspace, id)).toBe("new");
});

test("undoing back to a dismissal still compares with what was known then", async () => {
  const { workspace, id } = await dismissed();
  const { batch } = await mark(workspace, id, "investigating");
  raise(workspace, "wiki.example", { kind: "write" });
  undo(workspace.db, batch, ANA);
  await countAndFollowUp(workspace, NOW_MS);
  expect(stateOf(workspace, id)).toBe("new");
});

test("a suppressed signal reopens nothing until the suppression ends", async () => {
  const { workspace, id } = await dismissed();
  suppress(
    workspace.db,
    { alerts: seen(workspace, id), kinds: ["dormant_hot"], path: null, eval: null, reason: "ours", days: 3 },
    ANA,
  );
  raise(workspace, "wiki.example", { severity: "high", ...LATER });

  await countAndFollowUp(workspace, NOW_MS + DAY_MS);
  expect(stateOf(workspace, id)).toBe("expected");
  await countAndFollowUp(workspace, NOW_MS + 3 * DAY_MS);
  expect(stateOf(workspace, id)).toBe("new");
});

const ONE = "store.example/x/one.txt";

async function channelAlert() {
  const workspace = testWorkspace();
  await addEvents(workspace, [...visits(`https://${ONE}`, 1, 0, { access: "write" }), ...visits(`https://${ONE}`, 3)]);
  const id = raise(workspace, "store.example", onChannel(ONE));
  raise(workspace, "store.example", onChannel("store.example/big/notes.txt", "critical"));
  await countAndFollowUp(workspace);
  return { workspace, id, isInInbox: () => countAlerts(workspace.db, INBOX, NOW_MS) === 1 };
}

const SCOPE = { kinds: ["shared_channel"], path: null, eval: null, reason: "ours", days: 30 };
const SET_ASIDE = {
  dismissal: (workspace, id) => mark(workspace, id, "expected"),
  suppression: (workspace, id) => suppress(workspace.db, { ...SCOPE, alerts: seen(workspace, id) }, ANA),
};

describe.each(Object.entries(SET_ASIDE))("a %s covers the channels that the reviewer saw", (_, setAside) => {
  test.each([
    ["another file of the same folder", onChannel("store.example/x/two.txt"), false],
    ["the critical one again", onChannel("store.example/big/more.txt", "critical"), false],
    ["another channel", onChannel("store.example/y/two.txt"), true],
    ["a rise to critical, though the alert already is", onChannel(ONE, "critical"), true],
  ])("%s", async (_, signal, comesBack) => {
    const { workspace, id, isInInbox } = await channelAlert();
    setAside(workspace, id);
    expect(isInInbox()).toBe(false);
    raise(workspace, "store.example", { ...signal, ...LATER });
    await countAndFollowUp(workspace);
    expect(isInInbox()).toBe(comesBack);
  });
});

test("a reopened alert names the new channel", async () => {
  const { workspace, id } = await channelAlert();
  mark(workspace, id, "expected");
  raise(workspace, "store.example", { ...onChannel("store.example/y/two.txt"), ...LATER });
  await countAndFollowUp(workspace);
  expect(storyOf(workspace, id).at(-1)).toBe("Egresscope reopen new: Runs met on another channel: store.example/y/.");
});

test("a suppression of a path covers new channels under it, until one is critical", async () => {
  const workspace = testWorkspace();
  const id = raise(workspace, "store.example", onChannel("store.example/cache/a/index"));
  suppress(workspace.db, { ...SCOPE, path: "/cache", alerts: seen(workspace, id) }, ANA);
  raise(workspace, "store.example", onChannel("store.example/cache/b/index"));
  expect(countAlerts(workspace.db, INBOX, NOW_MS)).toBe(0);
  raise(workspace, "store.example", onChannel("store.example/cache/b/index", "critical"));
  expect(countAlerts(workspace.db, INBOX, NOW_MS)).toBe(1);
});

test("a suppression is refused where a channel came after the reviewer looked", async () => {
  const { workspace, id, isInInbox } = await channelAlert();
  const alerts = seen(workspace, id);
  raise(workspace, "store.example", onChannel("store.example/y/two.txt"));
  expect(suppress(workspace.db, { ...SCOPE, alerts }, ANA)).toMatchObject({ changed: 0, conflicts: 1 });
  expect(isInInbox()).toBe(true);
});

test("a closed channel reopens when one more run reads it", async () => {
  const { workspace, id } = await channelAlert();
  mark(workspace, id, "closed");
  await addEvents(workspace, visits(`https://${ONE}`, 1, 3));
  await countAndFollowUp(workspace);
  expect(storyOf(workspace, id).at(-1)).toBe("Egresscope reopen new: It happened again.");
});
