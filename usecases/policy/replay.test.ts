import { describe, expect, it } from "vitest";
import { addEvents, aRun, testWorkspace } from "../../db/testing/workspace";
import { replayCsv, replayText } from "../../lib/policy/replay-report";
import { dayOf } from "../../lib/time/periods";
import { replay } from "./replay";
import { at, policyOf, request, workspaceWith } from "./testing/traffic";

const POLICY = policyOf("default: { read: [docs.example], write: [PUT store.example], deny: [store.example/shared] }");
const TRAFFIC = [
  request("qa-1 GET docs.example/a"),
  request("qa-1 POST docs.example/a"),
  request("qa-1 GET other.example/"),
  request("qa-1 GET other.example/", { timeMs: at(1) }),
  request("fix-1 CONNECT www.other.example", { timeMs: at(1) }),
  request("fix-1 CONNECT docs.example", { timeMs: at(1) }),
  request("qa-2 PUT store.example/results/1"),
  request("qa-2 PUT store.example/shared/notes", { run: null, client: "10.0.0.9" }),
  request("qa-2 GET docs.example/b", { decision: "denied" }),
  request("qa-2 GET ads.example/", { decision: "denied" }),
];

describe("replay", () => {
  it("counts what would be blocked by destination and by run, and what cannot be judged", async () => {
    expect(await replay(await workspaceWith(TRAFFIC), POLICY, {}, at(9))).toEqual({
      requests: 8,
      allowed: 2,
      blocked: 5,
      unseen: 1,
      newlyAllowed: 1,
      destinations: [
        { domain: "other.example", reasons: ["unlisted"], requests: 3, actors: 2 },
        { domain: "docs.example", reasons: ["write"], requests: 1, actors: 1 },
        { domain: "store.example", reasons: ["denied"], requests: 1, actors: 1 },
      ],
      actors: [
        { actor: "qa-1", isClient: false, eval: "qa", requests: 3, domains: 2 },
        { actor: "10.0.0.9", isClient: true, eval: null, requests: 1, domains: 1 },
        { actor: "fix-1", isClient: false, eval: "fix", requests: 1, domains: 1 },
      ],
      unseenDestinations: [{ domain: "docs.example", requests: 1 }],
    });
  });

  it.each([
    ["whole hosts", "web.example"],
    ["paths", "web.example/pages"],
  ])("places a run by its manifest, or else by its user name, for %s", async (_, entry) => {
    const workspace = testWorkspace({ policy: { run_user: "u.{run}", eval_users: "u.{eval}-*" } });
    const policy = policyOf(`evals: { browse: { users: u.surf-*, read: [${entry}] }, qa: { read: [${entry}] }, qa-sealed: }`);
    await workspace.store.saveRuns([aRun("surf-9", { eval: "qa-sealed" }), aRun("R7", { eval: "browse" })]);
    const runs = ["surf-1", "SURF-2", "surf-9", "R7", "qa-1", "qa-sealed-1", "browse-1"];
    await addEvents(
      workspace,
      runs.map((run) => request(`${run} GET web.example/pages/1`)),
    );
    const { allowed, actors } = await replay(workspace, policy, {}, at(9));
    expect([allowed, actors.map(({ actor }) => actor)]).toEqual([4, ["browse-1", "qa-sealed-1", "surf-9"]]);
  });

  it("goes by the logged user where something else named the run, also for one eval", async () => {
    const named = { run: "job7", runEvidence: "flag", details: { user: "box-1" } };
    const workspace = await workspaceWith([request("x GET docs.example/a", named), request("solo GET other.example/a")]);
    const policy = policyOf("{ default: { read: [docs.example] }, evals: { sealed: { users: box-*, inherit: false } } }");
    expect(await replay(workspace, policy, {}, at(9))).toMatchObject({ requests: 2, blocked: 2 });
    expect(await replay(workspace, policy, { evals: ["sealed"] }, at(9))).toMatchObject({
      requests: 1,
      actors: [{ actor: "job7" }],
    });
  });

  it("keeps to a period that is not whole days, and to an eval", async () => {
    const workspace = await workspaceWith(TRAFFIC);
    expect(await replay(workspace, POLICY, { fromMs: at(0, 13) }, at(9))).toMatchObject({ requests: 3, blocked: 2 });
    expect(await replay(workspace, POLICY, { evals: ["fix"] }, at(9))).toMatchObject({ requests: 2, blocked: 1 });
  });

  it("cannot judge a path once retention has pruned it", async () => {
    const workspace = await workspaceWith(TRAFFIC);
    await workspace.store.prune(dayOf(at(1)), []);
    expect(await replay(workspace, POLICY, {}, at(9))).toMatchObject({ requests: 8, blocked: 4, unseen: 3 });
  });

  it("keeps a hostile run's name harmless in a terminal and a spreadsheet", async () => {
    const workspace = await workspaceWith([request("x GET other.example/", { run: "=1+1\u001b[2J" })]);
    const result = await replay(workspace, POLICY, {}, at(9));
    expect(replayText(result)).toContain("=1+1\\u{1b}[2J");
    expect(replayCsv(result, "runs")).toBe("run,client,eval,requests,domains\r\n'=1+1\\u{1b}[2J,,,1,1\r\n");
  });
});
