import type { Command } from "commander";
import { backUp } from "../../usecases/backup/back-up";
import { databasePath, loadSettings, type WorkspaceOptions } from "../../usecases/workspace";
import { addCommand, say } from "../command";

export function registerBackup(program: Command): void {
  addCommand(program, "backup", "copy the database as of one moment, while ingest goes on")
    .argument("[target]", "a new file, or a folder to put a dated copy in", ".")
    .action(backup);
}

function backup(target: string, options: WorkspaceOptions): void {
  const { clickhouse } = loadSettings(options.config);
  const source = databasePath(options);
  const path = backUp(source, target, Date.now());
  say(`Backed up ${source}.`);
  if (clickhouse.url || process.env.EGRESSCOPE_CLICKHOUSE_URL) say("The events are in ClickHouse, and are not in this copy.");
  console.log(path);
}
