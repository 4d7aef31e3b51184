import type { StoredEvent } from "../event/event";
import { columnsOf } from "./csv";
import { isoTimeWriter } from "./iso-time-writer";

const isoTime = isoTimeWriter();

export const EVENT_COLUMNS = columnsOf<StoredEvent>({
  time: (event) => isoTime(event.timeMs),
  run: (event) => event.run,
  eval: (event) => event.eval,
  task: (event) => event.task,
  client: (event) => event.client,
  domain: (event) => event.domain,
  host: (event) => event.host,
  port: (event) => event.port,
  dest_ip: (event) => event.destIp,
  method: (event) => event.method,
  url: (event) => event.url,
  resource: (event) => event.resource,
  access: (event) => event.access,
  access_reason: (event) => event.accessReason,
  decision: (event) => event.decision,
  status: (event) => event.status,
  bytes_sent: (event) => event.bytesSent,
  bytes_received: (event) => event.bytesReceived,
  duration_ms: (event) => event.durationMs,
  blind_spot: (event) => event.blindSpot,
  relay_target: (event) => event.relayTarget,
  run_evidence: (event) => event.runEvidence,
  claimed_run: (event) => event.details?.claimedRun ?? null,
  host_named_by: (event) => event.details?.namedBy ?? null,
  truncated: (event) => event.details?.truncated ?? false,
  internal: (event) => event.internal,
  seen_by_proxy: (event) => event.seenByProxy,
  layer: (event) => event.layer,
  source: (event) => event.source,
  source_file: (event) => event.sourceFile,
  source_line: (event) => event.sourceLine,
  destination: (event) => event.destination,
});
