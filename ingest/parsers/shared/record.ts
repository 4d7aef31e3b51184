import type { LogRecord } from "../../../lib/event/log-record";

export type RecordFields = Pick<LogRecord, "type" | "layer" | "timeMs"> & Partial<LogRecord>;

/** Fills in what a log leaves out. All records get one object shape, which keeps the pipeline's code optimised. */
export function makeRecord(fields: RecordFields): LogRecord {
  return {
    type: fields.type,
    layer: fields.layer,
    timeMs: fields.timeMs,
    durationMs: fields.durationMs ?? null,
    client: fields.client ?? null,
    host: fields.host ?? fields.destIp ?? null,
    port: fields.port ?? null,
    destIp: fields.destIp ?? null,
    method: fields.method ?? null,
    url: fields.url ?? null,
    mayStripQuery: fields.mayStripQuery,
    decision: fields.decision ?? "allowed",
    status: fields.status ?? null,
    bytesSent: fields.bytesSent ?? null,
    bytesReceived: fields.bytesReceived ?? null,
    user: fields.user ?? null,
    headerRun: fields.headerRun ?? null,
    statedRun: fields.statedRun,
    labels: fields.labels,
    answers: fields.answers,
    truncated: fields.truncated,
    connection: fields.connection,
  };
}
