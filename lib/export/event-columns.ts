import { contentOf } from "../access/content";
import { eventColumns, type FieldColumn } from "../event/columns";
import type { StoredEvent } from "../event/event";
import { isoTime } from "../time/periods";
import { type Cell, columnsOf, type ExportColumn } from "./csv";

/** What stands in the place of a hidden column. */
const SHOWN_AS: Partial<Record<keyof StoredEvent, ExportColumn<StoredEvent>[]>> = {
  timeMs: columnsOf({ time: (event) => isoTime(event.timeMs) }),
  details: columnsOf({
    claimed_run: (event) => event.details?.claimedRun ?? null,
    host_named_by: (event) => event.details?.namedBy ?? null,
    truncated: (event) => event.details?.truncated ?? false,
  }),
};

function exported({ field, name, hidden }: FieldColumn): ExportColumn<StoredEvent>[] {
  return hidden ? (SHOWN_AS[field] ?? []) : [{ name, value: (event) => event[field] as Cell }];
}

export const EXPORTED_EVENT_COLUMNS = [
  ...eventColumns().flatMap(exported),
  ...columnsOf<StoredEvent>({
    content: contentOf,
    tool: (event) => event.details?.call?.tool ?? null,
    call: (event) => event.details?.call?.id ?? null,
  }),
];
