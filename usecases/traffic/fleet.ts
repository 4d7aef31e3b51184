import type { EventReader } from "../../lib/store/event-store";
import type { Period } from "../../lib/time/periods";
import type { Fleet } from "../../lib/view/actors";

export async function fleetOf(reader: EventReader, period: Period): Promise<Fleet> {
  const rows = await reader.aggregate({ filter: period, by: ["eval", "runEvidence"], measures: ["events"] });
  return {
    evals: [...new Set(rows.flatMap((row) => row.eval ?? []))].sort(),
    noun: rows.length > 0 && rows.every((row) => row.runEvidence === null) ? "client" : "run",
    hasClients: rows.some((row) => row.runEvidence === null),
  };
}
