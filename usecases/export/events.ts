import type { StoredEvent } from "../../lib/event/event";
import type { ExportTable } from "../../lib/export/encode";
import { EXPORTED_EVENT_COLUMNS } from "../../lib/export/event-columns";
import { withSharing } from "./destinations";
import { type ExportRequest, PAGE_ROWS } from "./request";

export function eventsTable(request: ExportRequest): ExportTable<StoredEvent> {
  return { columns: EXPORTED_EVENT_COLUMNS, pages: eventPages(request) };
}

/** Asks for each page before it hands on the last, so that the store works while that one is encoded and sent. */
async function* eventPages(request: ExportRequest): AsyncGenerator<StoredEvent[]> {
  const filter = withSharing(request);
  function ask(last?: StoredEvent): Promise<StoredEvent[]> {
    const after = last && { timeMs: last.timeMs, fingerprint: last.fingerprint };
    const page = request.store.scan({ filter, limit: PAGE_ROWS, after });
    // It may fail before it is awaited, or after the download was cancelled.
    page.catch(() => {});
    return page;
  }
  for (let coming: Promise<StoredEvent[]> | null = ask(); coming; ) {
    const events: StoredEvent[] = await coming;
    coming = events.length === PAGE_ROWS ? ask(events.at(-1)) : null;
    yield events;
  }
}
