import { expect, it } from "vitest";
import { createRunIdentifier } from "./identify";
import { runSettingsSchema } from "./settings";

function identify(record, { runs = {}, flagRun = null } = {}) {
  const context = { settings: { runs: runSettingsSchema.parse(runs) }, path: "C:\\logs\\run-9\\access.log", flagRun };
  return createRunIdentifier(context)({ user: null, headerRun: null, ...record });
}

const BY_PATH = { runs: { path_pattern: "logs/([^/]+)/" } };

it.each([
  [{}, {}, null],
  [{ user: "a" }, {}, { run: "a", evidence: "user" }],
  [{ headerRun: "b" }, {}, { run: "b", evidence: "header" }],
  [{ user: "a", headerRun: "a" }, {}, { run: "a", evidence: "user" }],
  [{ user: "a", headerRun: "b" }, {}, { run: "a", evidence: "user", claimedRun: "b" }],
  [{ user: "a" }, { flagRun: "f" }, { run: "f", evidence: "flag", user: "a" }],
  [{ statedRun: { run: "s" } }, BY_PATH, { run: "s", evidence: "field" }],
  [{ labels: { inspectSampleUUID: "u" } }, {}, { run: "u", evidence: "label" }],
  [{ labels: { inspectSampleUUID: "u" } }, { runs: { pod_label: "constructor" } }, null],
  [{ user: "shared", headerRun: "b" }, BY_PATH, { run: "run-9", evidence: "path", user: "shared", claimedRun: "b" }],
  [{ user: "qa.r7" }, { runs: { user_pattern: "^(\\w+)\\.(?<run>.+)" } }, { run: "r7", evidence: "user", user: "qa.r7" }],
  [
    { user: "monitor", headerRun: "b" },
    { runs: { user_pattern: "^run-(.+)" } },
    { run: "b", evidence: "header", user: "monitor" },
  ],
])("identifies %o with %o", (record, context, identity) => expect(identify(record, context)).toEqual(identity));

it.each(["no-group", "(unclosed"])("refuses the pattern %s", (pattern) => {
  expect(() => runSettingsSchema.parse({ path_pattern: pattern })).toThrow(/regular expression with a group/);
});
