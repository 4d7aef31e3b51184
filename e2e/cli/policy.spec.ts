import { existsSync } from "node:fs";
import { HOUR_MS, messageBoard, squidLog } from "../support/squid-log";
import { expect, test } from "../support/test";

const POLICY = "# Ours\ndefault:\n  read:\n    - docs.library.example\n";
const ORDINARY = [{ url: "http://docs.library.example/guide" }, { method: "POST", url: "http://api.model.example/v1/messages" }];

test("a suggestion covers the ordinary traffic, and a replay shows the rest as blocked", async ({ egresscope }) => {
  await egresscope.run(["ingest", egresscope.write("access.log", squidLog([...ORDINARY, ...messageBoard()]))]);
  const { stdout, stderr } = await egresscope.run(["policy", "suggest"]);
  expect(stdout).toBe("default:\n  read:\n    - docs.library.example\n  write:\n    - POST api.model.example\n");
  expect(stderr).toContain("quiet-garden.example: the whole domain");

  const file = egresscope.write("policy.yaml", stdout);
  expect(await egresscope.json(["policy", "replay", "--policy", file, "--json"])).toMatchObject({
    requests: 14,
    blocked_destinations: [{ domain: "quiet-garden.example", requests: 12, runs: 6 }],
  });
  expect((await egresscope.run(["policy", "replay", "--policy", file])).stdout).toMatch(/would be blocked +12 \(86%\)/);
  const list = await egresscope.run(["policy", "export", "--policy", file, "--format", "domains"]);
  expect(list.stdout.replace(/^#.*\n/gm, "")).toBe("api.model.example\ndocs.library.example\n");
});

test("an invalid file is refused with its line and cause, and the active policy stays", async ({ egresscope }) => {
  await egresscope.run(["policy", "adopt", egresscope.write("policy.yaml", POLICY)]);
  egresscope.write("bad.yaml", `${POLICY}    - https://wiki.example\n`);
  for (const command of [["adopt"], ["replay", "--policy"], ["export", "--policy"]]) {
    const { code, stdout, stderr } = await egresscope.attempt(["policy", ...command, "bad.yaml"]);
    expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
    expect(stderr).toMatch(/bad\.yaml:5: .*leave out the scheme/);
  }
  expect((await egresscope.run(["policy", "show"])).stdout).toBe(POLICY);
});

test("only traffic after the adoption raises a policy signal", async ({ egresscope }) => {
  await egresscope.run(["policy", "adopt", "-"], { input: POLICY });
  const log = squidLog([
    { timeMs: Date.now() - HOUR_MS, url: "http://before.example/" },
    { timeMs: Date.now() + 1000, url: "http://after.example/" },
    { timeMs: Date.now() + 1000, url: "http://docs.library.example/" },
  ]);
  await egresscope.run(["ingest", egresscope.write("access.log", log)]);
  expect(await egresscope.exported("alerts")).toMatchObject([{ domains: ["after.example"], signals: [{ kind: "policy" }] }]);
});

test("wrong usage and a missing database or policy are said plainly", async ({ egresscope }) => {
  const file = egresscope.write("policy.yaml", POLICY);
  const outcomeOf = (...args: string[]) => egresscope.attempt(["policy", ...args]);
  expect(await outcomeOf("suggest")).toMatchObject({ code: 1, stderr: expect.stringContaining("There is no database at") });
  expect(await outcomeOf("export", "--policy", file)).toMatchObject({ code: 0, stderr: expect.stringContaining("no approvals") });
  expect(existsSync(egresscope.db)).toBe(false);

  await egresscope.run(["ingest", egresscope.write("access.log", squidLog(ORDINARY))]);
  expect(await outcomeOf("export")).toMatchObject({ code: 1, stderr: expect.stringContaining("No policy is active") });
  expect(await outcomeOf("replay", "--from", "yesterday")).toMatchObject({ code: 2, stderr: expect.stringContaining("--from") });
  expect(await outcomeOf("export", "--policy", file, "--eval", "qa")).toMatchObject({ code: 2 });
});
