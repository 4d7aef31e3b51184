import type { Command } from "commander";
import { waitingForStore } from "../../db/wait-for-store";
import type { WorkspaceOptions } from "../../db/workspace";
import { analyse } from "../../ingest/analyse";
import { reprocess } from "../../ingest/reprocess";
import { withWriterLock } from "../../ingest/writer-lock";
import { counted } from "../../lib/text/printable";
import { withAdoptedSettings } from "../../usecases/workspace";
import { addCommand, say } from "../command";

export function registerReprocess(program: Command): void {
  addCommand(program, "reprocess", "apply changed settings to the stored history").action((options: WorkspaceOptions) =>
    withAdoptedSettings(options, say, (workspace) =>
      withWriterLock(workspace, "egresscope reprocess", say, async () => {
        const { changed, frozenDays } = await reprocess(waitingForStore(workspace, say));
        await analyse(waitingForStore(workspace, say));
        say(
          `${counted(changed, "event")} changed.${frozenDays > 0 ? ` ${counted(frozenDays, "pruned day")} stayed as before.` : ""}`,
        );
      }),
    ),
  );
}
