import type { Command } from "commander";
import type { Diagnosis } from "../../lib/coverage/diagnosis";
import { UsageError } from "../../lib/errors";
import { printable } from "../../lib/text/printable";
import { isoDate, isoTime } from "../../lib/time/periods";
import { parseFilter } from "../../lib/view/filter-params";
import { doctor } from "../../usecases/traffic/doctor";
import { type WorkspaceOptions, withExistingWorkspace } from "../../usecases/workspace";
import { addCommand } from "../command";

const ANSWERS = { ok: "Yes.", problem: "No.", cannot_tell: "Cannot tell." };

export function registerDoctor(program: Command): void {
  addCommand(program, "doctor", "say what the stored logs cannot show, and how to mend it")
    .option("--from <time>", "from this UTC date or time on (default: the last 7 days of the logs)")
    .option("--json", "print the answers as JSON")
    .action((options: WorkspaceOptions & { from?: string; json?: true }) => {
      const { filter, problems } = parseFilter({ from: options.from });
      if (problems.length > 0) throw new UsageError(`--${problems[0]}`);
      return withExistingWorkspace(options, async ({ store }) => {
        const { period, diagnoses } = await doctor(store, filter.fromMs, Date.now());
        const report = { from: isoTime(period.fromMs), to: isoTime(period.toMs), checks: diagnoses };
        const heading = `The logs from ${isoDate(period.fromMs)} to ${isoDate(period.toMs - 1)}:`;
        console.log(options.json ? JSON.stringify(report, null, 2) : [heading, ...diagnoses.flatMap(paragraphs)].join("\n\n"));
      });
    });
}

function paragraphs({ question, outcome, summary, problems }: Diagnosis): string[] {
  return [
    `${question} ${ANSWERS[outcome]} ${summary}`,
    ...problems.flatMap(({ finding, remedy, setting }) => [
      `  ${printable(finding)}\n  ${remedy}`,
      setting.replace(/^/gm, "    "),
    ]),
  ];
}
