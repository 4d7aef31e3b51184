import { expect, test } from "vitest";
import { addEvents, testWorkspace } from "../../db/testing/workspace";
import { anEvent } from "../../lib/event/testing/events";
import { DAY_MS } from "../../lib/time/periods";
import { AnalysisAhead } from "./analysis-ahead";

const FIRST_DAY = 20_600;

/** Stores one day after another as if each were a batch of this many events, and gives the number of days in each round. */
async function roundsOf(days, eventsPerDay) {
  const workspace = testWorkspace();
  const rounds = [];
  const judge = async (docket) => {
    rounds.push(docket.days.length);
    return [];
  };
  const ahead = new AnalysisAhead(workspace, { judge, close: async () => {} });
  for (let day = 0; day < days; day++) {
    const timeMs = (FIRST_DAY + day + 0.5) * DAY_MS;
    await addEvents(workspace, [anEvent({ timeMs })]);
    await ahead.onStored(eventsPerDay, timeMs, (days - day - 1) * eventsPerDay);
  }
  await ahead.close();
  return rounds;
}

test("a short log has no round before its end", async () => {
  expect(await roundsOf(10, 2000)).toEqual([]);
});

test("a long log's first round comes at once, and the later ones shorten towards its end", async () => {
  const [first, ...later] = await roundsOf(40, 40_000);
  expect(first).toBe(1);
  expect(later).toEqual(later.toSorted((a, b) => b - a));
  expect([later[0], later.at(-1)]).toEqual([5, 1]);
});
