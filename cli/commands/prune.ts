import type { Command } from "commander";
import { checkDatabase } from "../../db/database";
import { databasePath, type Workspace, type WorkspaceOptions } from "../../db/workspace";
import { analyse } from "../../ingest/analyse";
import { withWriterLock } from "../../ingest/writer-lock";
import { UsageError } from "../../lib/errors";
import { counted } from "../../lib/text/printable";
import { DAY_MS, isoDate } from "../../lib/time/periods";
import { applyRetention, planRetention } from "../../usecases/retention/retention";
import { adoptSettings } from "../../usecases/settings/settings";
import { addCommand, say, withWorkspace } from "../command";
import { parseDays } from "../parse-days";

interface PruneOptions extends WorkspaceOptions {
  days?: number;
  dryRun?: boolean;
}

export function registerPrune(program: Command): void {
  addCommand(program, "prune", "delete old events, keeping totals, decisions and the evidence of open and confirmed alerts")
    .option("--days <number>", "how many days of events to keep before today (default: retention.days)", parseDays)
    .option("--dry-run", "only say what would be deleted")
    .action((options: PruneOptions) => {
      checkDatabase(databasePath(options));
      return withWorkspace(options, (workspace) =>
        prune(options.dryRun ? workspace : adoptSettings(workspace, options, say), options),
      );
    });
}

async function prune(workspace: Workspace, { days = workspace.settings.retention.days, dryRun }: PruneOptions): Promise<void> {
  if (days === undefined) throw new UsageError("Say how much to keep, with --days or with retention.days in the configuration.");
  const nowMs = Date.now();
  const report = (verb: string, events: number) => {
    const { beforeDay, keepDomains } = planRetention(workspace, nowMs, days);
    const kept = `Those of ${counted(keepDomains.length, "domain")} under open or confirmed alerts stay.`;
    say(
      `${verb} ${counted(events, "event")} from before ${isoDate(beforeDay * DAY_MS)}. ${keepDomains.length > 0 ? kept : ""}`.trim(),
    );
  };
  if (dryRun) return report("Would delete", await countExpired(workspace, nowMs, days));

  const { deleted } = await withWriterLock(workspace, "egresscope prune", say, async () => {
    await analyse(workspace);
    return applyRetention(workspace, nowMs, days);
  });
  report("Deleted", deleted);
}

/** Leaves out the days that were pruned before, whose totals count events that are gone. */
async function countExpired(workspace: Workspace, nowMs: number, days: number): Promise<number> {
  const { beforeDay, keepDomains } = planRetention(workspace, nowMs, days);
  const whole = new Set((await workspace.store.days()).filter(({ frozen }) => !frozen).map(({ day }) => day * DAY_MS));
  const filter = { scope: "all", toMs: beforeDay * DAY_MS, excludeDestinations: keepDomains } as const;
  const rows = await workspace.store.aggregate({ filter, by: ["dayMs"], measures: ["events"] });
  return rows.reduce((sum, { dayMs, events }) => (whole.has(dayMs) ? sum + events : sum), 0);
}
