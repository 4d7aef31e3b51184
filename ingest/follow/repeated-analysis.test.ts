import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { suppress } from "../../db/alerts/suppressions";
import { addEvents, testWorkspace } from "../../db/testing/workspace";
import { alertIdOf } from "../../lib/alert/alert";
import { SIGNAL_KINDS } from "../../lib/detectors/registry";
import { DAY_MS, MINUTE_MS } from "../../lib/time/periods";
import { undo } from "../../usecases/alerts/decide";
import { ANA, mark, NOW_MS, seen, stateOf, visits } from "../../usecases/alerts/testing/alerts";
import { detectBacklog } from "../analyse";
import { repeatedAnalysis } from "./repeated-analysis";

const ID = alertIdOf({ type: "domain", name: "wiki.example" });
const saves = (runs, day) => visits("https://wiki.example/page", runs, day, { access: "likely_write" });

beforeEach(() => vi.useFakeTimers({ toFake: ["Date"], now: NOW_MS }));
afterEach(() => vi.useRealTimers());

async function withDismissedAlert() {
  const workspace = testWorkspace();
  const analyse = repeatedAnalysis(workspace);
  await addEvents(workspace, saves(1, -2));
  await analyse();
  await mark(workspace, ID, "expected");
  await analyse();
  return { workspace, analyse };
}

test("an idle worker asks the store nothing about dismissed alerts, and new events reopen one at once", async () => {
  const { workspace, analyse } = await withDismissedAlert();
  const aggregate = vi.spyOn(workspace.store, "aggregate");
  await analyse();
  expect(aggregate).not.toHaveBeenCalled();
  expect(stateOf(workspace, ID)).toBe("expected");

  await addEvents(workspace, saves(9, -1));
  await analyse();
  expect(stateOf(workspace, ID)).toBe("new");
});

test("a reviewer's action is followed up at once", async () => {
  const { workspace, analyse } = await withDismissedAlert();
  const { batch } = await mark(workspace, ID, "investigating");
  await addEvents(workspace, saves(9, -1));
  await analyse();

  undo(workspace.db, batch, ANA);
  expect(stateOf(workspace, ID)).toBe("expected");
  await analyse();
  expect(stateOf(workspace, ID)).toBe("new");
});

test("the end of a suppression is followed up within a minute, though nothing stored has changed", async () => {
  const { workspace, analyse } = await withDismissedAlert();
  await addEvents(workspace, saves(9, -1));
  await detectBacklog(workspace);
  suppress(
    workspace.db,
    { alerts: seen(workspace, ID), kinds: [...SIGNAL_KINDS], path: null, eval: null, reason: "ours", days: 1 },
    ANA,
  );
  vi.setSystemTime(NOW_MS + DAY_MS - 1);
  await analyse();
  expect(stateOf(workspace, ID)).toBe("expected");

  vi.setSystemTime(Date.now() + MINUTE_MS);
  await analyse();
  expect(stateOf(workspace, ID)).toBe("new");
});
