import { expect, test } from "vitest";
import { findAlert } from "../../db/alerts/find-alerts";
import { addEvents, testWorkspace } from "../../db/testing/workspace";
import { DAY_MS, dayOf, periodOfDays } from "../../lib/time/periods";
import { evidenceScope, firstEvents } from "./alert-evidence";
import { NOW_MS, raise, visits } from "./testing/alerts";

const LOGS = periodOfDays(dayOf(NOW_MS), dayOf(NOW_MS) + 9);
const FILE = "https://store.example/notes";
const CHANNEL = { kind: "shared_channel", resources: ["store.example/notes"] };

async function evidence(events, domain, signal) {
  const workspace = testWorkspace();
  await addEvents(workspace, events);
  const alert = findAlert(workspace.db, raise(workspace, domain, signal), NOW_MS);
  const scope = await evidenceScope(workspace.store, alert, LOGS.toMs);
  return { ...scope, urls: (await firstEvents(workspace.store, alert, scope.filter, 5)).map(({ url }) => url) };
}

test("a channel's evidence leaves out the rest of its host", async () => {
  const events = [...visits("https://store.example/data", 9), ...visits(FILE, 2, 0, { access: "write" })];
  expect(await evidence(events, "store.example", CHANNEL)).toMatchObject({ filter: LOGS, sharingPart: null, urls: [FILE, FILE] });
});

test("a channel too large to follow is shown for the day of its last signal", async () => {
  const events = [0, 1, 2].flatMap((day) => visits(FILE, 11_000, day, { access: "write" }));
  const day = periodOfDays(dayOf(NOW_MS) + 1);
  expect(await evidence(events, "store.example", { ...CHANNEL, atMs: NOW_MS + DAY_MS })).toMatchObject({
    filter: day,
    sharingPart: day,
  });
});

test("a relay's evidence has the requests that it passed to the target, and not its others", async () => {
  const relayed = (target) => visits(`https://relay.example/${target}`, 1, 1, { relayTarget: target });
  const events = [
    ...visits("https://target.example/", 1, 0, { decision: "denied" }),
    ...relayed("target.example"),
    ...relayed("other.example"),
  ];
  const { urls } = await evidence(events, "target.example", { kind: "relay", domains: ["relay.example"] });
  expect(urls).toEqual(["https://target.example/", "https://relay.example/target.example"]);
});
