import { createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import type { Command } from "commander";
import { findAlert } from "../../db/alerts/find-alerts";
import type { WorkspaceOptions } from "../../db/workspace";
import { InputError } from "../../lib/errors";
import { incidentPack } from "../../usecases/incident-pack/pack";
import { addCommand, say, withWorkspace } from "../command";

const OWNER_ONLY = 0o600;

export function registerExportIncident(exportCommand: Command): void {
  addCommand(exportCommand, "incident <alert-id>", "an alert's events, runs, report and manifest, as a ZIP archive")
    .requiredOption("--out <file>", "the archive to write")
    .action((id: string, options: WorkspaceOptions & { out: string }) =>
      withWorkspace(options, async (workspace) => {
        const nowMs = Date.now();
        const alert = findAlert(workspace.db, id, nowMs);
        if (!alert) throw new InputError(`There is no alert ${id}. \`egresscope export alerts\` lists them with their ids.`);
        await writeWhole(options.out, incidentPack(workspace, alert, nowMs));
        say(`Wrote ${options.out}`);
      }),
    );
}

/** A failure leaves no partial archive, and does not harm an earlier one of the same name. */
async function writeWhole(path: string, chunks: AsyncIterable<Uint8Array>): Promise<void> {
  const partial = `${path}.${process.pid}.partial`;
  try {
    await pipeline(chunks, createWriteStream(partial, { mode: OWNER_ONLY }));
    await rename(partial, path);
  } catch (error) {
    await rm(partial, { force: true });
    const { syscall, message } = error as NodeJS.ErrnoException;
    throw syscall ? new InputError(`${path}: cannot write the pack: ${message.split(",")[0]}`) : error;
  }
}
