import { expect, test } from "vitest";
import { suppress } from "../../db/alerts/suppressions";
import { addEvents, testWorkspace } from "../../db/testing/workspace";
import { DAY_MS } from "../../lib/time/periods";
import { undo } from "./decide";
import { followUpAlerts } from "./follow-up";
import { ANA, mark, NOW_MS, raise, stateOf, storyOf, visits } from "./testing/alerts";

const PAGE = "https://wiki.example/page";
const LATER = { atMs: NOW_MS + DAY_MS };

async function dismissed(state = "expected", signal = {}) {
  const workspace = testWorkspace();
  await addEvents(workspace, visits(PAGE, 5));
  const id = raise(workspace, "wiki.example", signal);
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
  await followUpAlerts(workspace, NOW_MS);
  await followUpAlerts(workspace, NOW_MS);

  expect(stateOf(workspace, id)).toBe("new");
  expect(storyOf(workspace, id)).toEqual(["Ana decide expected", `Egresscope reopen new: ${reason}`]);

  await mark(workspace, id, "expected");
  await followUpAlerts(workspace, NOW_MS);
  expect(stateOf(workspace, id)).toBe("expected");
});

test("weeks of the same traffic, a denied write and a repeat of the signal reopen nothing", async () => {
  const { workspace, id } = await dismissed();
  for (let day = 1; day <= 20; day++) await addEvents(workspace, visits(PAGE, 6, day));
  await addEvents(workspace, visits(PAGE, 1, 21, { access: "write", decision: "denied" }));
  raise(workspace, "wiki.example", LATER);
  await followUpAlerts(workspace, NOW_MS);
  expect(stateOf(workspace, id)).toBe("expected");
});

test("a closed alert reopens when the same thing happens again", async () => {
  const { workspace, id } = await dismissed("closed");
  await followUpAlerts(workspace, NOW_MS);
  expect(stateOf(workspace, id)).toBe("closed");

  raise(workspace, "wiki.example", LATER);
  await followUpAlerts(workspace, NOW_MS);
  expect(storyOf(workspace, id).at(-1)).toBe("Egresscope reopen new: It happened again.");
});

test("one expected outage of a source does not excuse the next", async () => {
  const workspace = testWorkspace();
  const source = { type: "source", name: "proxy" };
  const id = raise(workspace, source, { kind: "blind_spot" });
  await mark(workspace, id, "expected");
  raise(workspace, source, { kind: "blind_spot", ...LATER });
  await followUpAlerts(workspace, NOW_MS);
  expect(stateOf(workspace, id)).toBe("new");
});

test("an incident stays an incident", async () => {
  const { workspace, id } = await dismissed("incident");
  raise(workspace, "wiki.example", { kind: "write", severity: "high" });
  await followUpAlerts(workspace, NOW_MS);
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
  const id = raise(workspace, "store.example", { kind: "shared_channel", severity: "high" });
  await mark(workspace, id, "expected");

  await addEvents(workspace, visits("https://store.example/a", 60, 1));
  await followUpAlerts(workspace, NOW_MS);
  expect(stateOf(workspace, id)).toBe("expected");

  await addEvents(workspace, visits(file, 9, 2));
  await followUpAlerts(workspace, NOW_MS);
  expect(stateOf(workspace, id)).toBe("new");
});

test("undoing back to a dismissal still compares with what was known then", async () => {
  const { workspace, id } = await dismissed();
  const { batch } = await mark(workspace, id, "investigating");
  raise(workspace, "wiki.example", { kind: "write" });
  undo(workspace.db, batch, ANA);
  await followUpAlerts(workspace, NOW_MS);
  expect(stateOf(workspace, id)).toBe("new");
});

test("a suppressed signal reopens nothing until the suppression ends", async () => {
  const { workspace, id } = await dismissed();
  suppress(workspace.db, { alertIds: [id], kinds: ["dormant_hot"], path: null, eval: null, reason: "ours", days: 3 }, ANA);
  raise(workspace, "wiki.example", { severity: "high", ...LATER });

  await followUpAlerts(workspace, NOW_MS + DAY_MS);
  expect(stateOf(workspace, id)).toBe("expected");
  await followUpAlerts(workspace, NOW_MS + 3 * DAY_MS);
  expect(stateOf(workspace, id)).toBe("new");
});
