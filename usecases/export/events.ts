import type { EventKey } from "../../lib/event/event";
import { type ExportChunk, type ExportFormat, joinEncoded } from "../../lib/export/encode";
import { type EncodedScan, encodeScan } from "../../lib/export/encode-events";
import { EXPORTED_EVENT_COLUMNS } from "../../lib/export/event-columns";
import { withSharing } from "./destinations";
import { type ExportRequest, PAGE_ROWS } from "./request";

export function encodeEvents(request: ExportRequest, format: ExportFormat): AsyncGenerator<ExportChunk> {
  return joinEncoded(EXPORTED_EVENT_COLUMNS, encodedPages(request, format), format);
}

/** Asks for each page before it hands on the last, so that the store works while that one is encoded and sent. */
async function* encodedPages(request: ExportRequest, format: ExportFormat): AsyncGenerator<Uint8Array> {
  const { store } = request;
  const filter = withSharing(request);
  function ask(after?: EventKey): Promise<EncodedScan> {
    const query = { filter, limit: PAGE_ROWS, after };
    const page = store.encodeScan?.(query, format) ?? encodeScan(store, query, format);
    // It may fail before it is awaited, or after the download was cancelled.
    page.catch(() => {});
    return page;
  }

  for (let coming: Promise<EncodedScan> | null = ask(); coming; ) {
    const { bytes, resumeAfter }: EncodedScan = await coming;
    coming = resumeAfter && ask(resumeAfter);
    yield await bytes();
  }
}
