import { existsSync, readFileSync } from "node:fs";
import { type Command, Option } from "commander";
import { InputError, messageOf, UsageError } from "../../lib/errors";
import { decodePolicyFile } from "../../lib/policy/editing";
import { EXPORT_FORMATS, type ExportFormat } from "../../lib/policy/export/export-input";
import { DEFAULT_SECTION, type Policy } from "../../lib/policy/policy";
import { parsePolicy, policyToYaml } from "../../lib/policy/policy-yaml";
import { replayJson, replayText } from "../../lib/policy/replay-report";
import { counted } from "../../lib/text/printable";
import { parseFilter } from "../../lib/view/filter-params";
import { exportPolicy } from "../../usecases/policy/export";
import { replay } from "../../usecases/policy/replay";
import { suggest } from "../../usecases/policy/suggest";
import { adoptPolicy, findPolicy } from "../../usecases/policy/versions";
import { adoptSettings } from "../../usecases/settings/settings";
import {
  configPath,
  databasePath,
  type Workspace,
  type WorkspaceOptions,
  withExistingWorkspace,
  withWorkspace,
} from "../../usecases/workspace";
import { addCommand, say, userName } from "../command";

interface Selection extends WorkspaceOptions {
  from?: string;
  to?: string;
  eval?: string;
  /** The file of a policy, in place of the active one. */
  policy?: string;
}

const POLICY_FILE = ["--policy <file>", "a policy file, or - for standard input (default: the active policy)"] as const;

export function registerPolicy(program: Command): void {
  const policy = program.command("policy").description("suggest, replay, adopt and export an egress policy");

  withPeriod(addCommand(policy, "suggest", "print, as YAML, the least privilege that covers the observed traffic"))
    .option("--eval <name>", "suggest for this eval alone")
    .option("--open-web <evals...>", "let these evals read anywhere; `default` stands for every run")
    .option("--one-list", "put everything in the default, for a proxy that cannot tell evals apart")
    .action(runSuggest);

  withPeriod(addCommand(policy, "replay", "show what a policy would have blocked"))
    .option(...POLICY_FILE)
    .option("--eval <name>", "replay only this eval's traffic")
    .option("--json", "print every destination and run as JSON")
    .action(runReplay);

  addCommand(policy, "adopt <file>", "make a policy file, or - for standard input, the active policy")
    .option("--note <text>", "why, for the history", "")
    .option("--author <name>", "who, for the history (default: your user name)")
    .action(runAdopt);

  addCommand(policy, "show", "print the active policy as it was adopted").action(runShow);

  addCommand(policy, "export", "print a policy as rules for a proxy or a firewall")
    .option(...POLICY_FILE)
    .addOption(new Option("--format <format>", "what to write").choices(EXPORT_FORMATS).default("squid"))
    .option("--eval <name>", "list only this eval's hosts (domains and inspect)")
    .action(runExport);
}

function withPeriod(command: Command): Command {
  return command
    .option("--from <time>", "from this UTC date or time on (default: all history)")
    .option("--to <time>", "up to this time, or through this date");
}

function filterOf({ from, to, eval: evalName }: Selection) {
  const { filter, problems } = parseFilter({ from, to, eval: evalName });
  if (problems.length > 0) throw new UsageError(problems.map((problem) => `--${problem}`).join("\n"));
  return filter;
}

function readPolicyFile(path: string): { text: string; name: string } {
  try {
    return { text: decodePolicyFile(readFileSync(path === "-" ? 0 : path)), name: path === "-" ? "standard input" : path };
  } catch (error) {
    throw new InputError(`${path}: cannot read the policy: ${messageOf(error)}`);
  }
}

function policyInFile(options: Selection): Policy | undefined {
  if (options.policy === undefined) return undefined;
  const { text, name } = readPolicyFile(options.policy);
  return parsePolicy(text, name);
}

function activeVersion(workspace: Workspace): { policy: Policy; yaml: string } {
  const active = findPolicy(workspace);
  if (!active) throw new InputError("No policy is active. Adopt one with `egresscope policy adopt FILE`.");
  return active;
}

async function runSuggest(options: Selection & { openWeb?: string[]; oneList?: true }): Promise<void> {
  const { fromMs, toMs } = filterOf(options);
  const request = { fromMs, toMs, eval: options.eval, openWeb: options.openWeb ?? [], oneList: options.oneList };
  const { policy, requests, writes, leftOut, notes } = await withExistingWorkspace(options, (workspace) =>
    suggest(workspace, request, Date.now()),
  );
  process.stdout.write(policyToYaml(policy));
  say(`Suggested from ${counted(requests, "request")}. ${leftOut.length > 0 ? "Left out:" : "Nothing was left out."}`);
  for (const { domain, what, why, alertId } of leftOut)
    say(`  ${domain}: ${what}: ${why}${alertId ? ` (alert ${alertId})` : ""}`);
  for (const note of notes) say(note);
  say(
    writes.length > 0
      ? "It would allow these writes. Confirm each, or take it out, before you adopt it:"
      : "It would allow no writes.",
  );
  for (const { section, entry, requests } of writes)
    say(`  ${section ?? DEFAULT_SECTION}: ${entry} (${counted(requests, "request")})`);
}

async function runReplay(options: Selection & { json?: true }): Promise<void> {
  const filter = filterOf(options);
  const given = policyInFile(options);
  const result = await withExistingWorkspace(options, (workspace) =>
    replay(workspace, given ?? activeVersion(workspace).policy, filter, Date.now()),
  );
  process.stdout.write(options.json ? `${JSON.stringify(replayJson(result))}\n` : replayText(result));
}

async function runAdopt(path: string, options: WorkspaceOptions & { note: string; author?: string }): Promise<void> {
  const { text, name } = readPolicyFile(path);
  const revision = { author: options.author ?? userName(), note: options.note, nowMs: Date.now() };
  const { version, changed } = await withWorkspace(options, async (workspace) => {
    const adopted = adoptPolicy(workspace, text, name, revision);
    if (configPath(options)) adoptSettings(workspace, options, say);
    return adopted;
  });
  say(
    changed
      ? `Version ${version} is now the active policy. Export it to enforce it.`
      : `This is already the active policy, version ${version}.`,
  );
}

async function runShow(options: WorkspaceOptions): Promise<void> {
  process.stdout.write(await withExistingWorkspace(options, async (workspace) => activeVersion(workspace).yaml));
}

async function runExport(options: Selection & { format: ExportFormat }): Promise<void> {
  if (options.format === "squid" && options.eval !== undefined) {
    throw new UsageError("--eval goes with --format domains or inspect. The Squid rules hold every eval.");
  }
  const given = policyInFile(options);
  const render = (workspace: Workspace) => exportPolicy(workspace, given ?? activeVersion(workspace).policy, options, Date.now());
  const fileAlone = given && !existsSync(databasePath(options));
  if (fileAlone)
    say(`There is no database at ${databasePath(options)}, so this has no approvals, stopped runs or observed GET writes.`);
  const { text, warnings } = await (fileAlone
    ? withWorkspace({ ...options, db: ":memory:" }, render)
    : withExistingWorkspace(options, render));
  process.stdout.write(text);
  for (const warning of warnings) say(`Warning: ${warning}`);
}
