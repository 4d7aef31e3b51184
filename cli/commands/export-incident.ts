import { createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import type { Command } from "commander";
import { InputError } from "../../lib/errors";
import { requireAlert } from "../../usecases/alerts/decide";
import { incidentPack } from "../../usecases/incident-pack/pack";
import { type WorkspaceOptions, withExistingWorkspace } from "../../usecases/workspace";
import { addCommand, say, withCountedEvidence } from "../command";

const OWNER_ONLY = 0o600;

export function registerExportIncident(exportCommand: Command): void {
  addCommand(exportCommand, "incident <alert-id>", "an alert's evidence, runs, report and manifest, as a ZIP archive")
    .requiredOption("--out <file>", "the archive to write")
    .option("--all-events", "add the other events of its destinations")
    .action((id: string, options: WorkspaceOptions & { out: string; allEvents?: true }) =>
      withExistingWorkspace(options, async (workspace) => {
        const alert = requireAlert(await withCountedEvidence(workspace), id);
        await writeWhole(options.out, incidentPack(workspace, alert, Date.now(), options));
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
