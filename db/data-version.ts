import { count, eq, max, sum } from "drizzle-orm";
import { hash53 } from "../lib/event/hash";
import type { EventReader } from "../lib/store/event-store";
import { hasUncountedAlerts } from "./alerts/evidence-days";
import { detectedDays } from "./schema/alerts";
import { tracedDays } from "./schema/channels";
import { suppressions, triageEntries } from "./schema/triage";
import type { Workspace } from "./workspace";

/** Changes when events arrive, when detection has run over them, and when someone triages. It is cheap enough to poll. */
export async function dataVersion({ db, store }: Workspace): Promise<string> {
  const facts = [
    // Not being able to ask is a state too, which a page should enter and leave by itself.
    await storedSoFar(store).catch(() => null),
    db
      .select({ revisions: sum(detectedDays.revision), settings: max(detectedDays.settings) })
      .from(detectedDays)
      .get(),
    db.select({ uncounted: count() }).from(tracedDays).where(eq(tracedDays.isCounted, false)).get(),
    hasUncountedAlerts(db),
    db.select({ entries: count() }).from(triageEntries).get(),
    db
      .select({ made: count(), lifted: count(suppressions.liftedMs) })
      .from(suppressions)
      .get(),
  ];
  return hash53(JSON.stringify(facts)).toString(36);
}

/** Until there are events, a file that gave none is news too. */
async function storedSoFar(reader: EventReader): Promise<unknown> {
  const days = await reader.days();
  return days.length > 0 ? days : reader.files();
}
