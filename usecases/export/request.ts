import type { Workspace } from "../../db/workspace";
import type { EventFilter } from "../../lib/filter/filter";
import type { Period } from "../../lib/time/periods";
import { closePeriod, loggedPeriod } from "../../lib/view/history";
import type { Params } from "../../lib/view/params";
import type { ResolvedEvidence } from "../alerts/evidence";

export interface ExportRequest extends Workspace {
  filter: EventFilter;
  /** For the options of one kind, such as a ranking. */
  params: Params;
  /** The alert to whose evidence the filter is narrowed. */
  alert?: { id: string; evidence: ResolvedEvidence };
}

/** Small enough that a page's request waits only milliseconds for an export's turn to end. */
export const PAGE_ROWS = 1000;

/** Grouped exports hold only their groups' names, and ask for the figures of this many at a time. */
export function* batchesOf<T>(items: readonly T[], size = PAGE_ROWS): Generator<T[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

/** The filter with the span of the logs for any end of its period that is open, for the kinds that need both ends. */
export async function boundedFilter({ store, filter }: ExportRequest): Promise<EventFilter & Period> {
  const history = loggedPeriod(await store.days(), Date.now()) ?? { fromMs: 0, toMs: 0 };
  return { ...filter, ...closePeriod(filter, history) };
}
