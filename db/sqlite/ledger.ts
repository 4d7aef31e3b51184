import type { Batch } from "../../lib/store/event-store";
import {
  COUNT_NAMES,
  type FileAccount,
  type FileOrigin,
  type RecordCounts,
  type Remark,
  type Segment,
  type WorkerStatus,
} from "../../lib/store/ledger";
import { DAY_MS, dayOf } from "../../lib/time/periods";
import type { Connection } from "./connection";

const COUNTS = COUNT_NAMES.join(", ");
const COUNT_VALUES = COUNT_NAMES.map((name) => `:${name}`).join(", ");

/** A worker that has been silent this long is no longer of interest. */
const WORKER_MEMORY_MS = 7 * DAY_MS;

export function hasSegment(connection: Connection, { head, endByte, id }: Segment): boolean {
  return connection.value("SELECT 1 FROM segments WHERE head = ? AND end_byte = ? AND id = ?", [head, endByte, id]) !== undefined;
}

export function recordSegment(connection: Connection, read: NonNullable<Batch["read"]>, duplicates: number): void {
  const { counts, provisional, ...segment } = read.segment;
  const isReadAgain = read.supersedes !== null && withdrawSegment(connection, segment.head, read.supersedes);

  const values = { ...segment, ...counts, stored: counts.stored - duplicates, duplicate: counts.duplicate + duplicates };
  const fileId = connection.value<number>(
    `INSERT INTO files (source, path, format, ${COUNTS}, ingested_ms) VALUES (:source, :path, :format, ${COUNT_VALUES}, :ingestedMs)
     ON CONFLICT DO UPDATE SET ${COUNT_NAMES.map((name) => `${name} = ${name} + :${name}`).join(", ")},
       ingested_ms = max(ingested_ms, :ingestedMs) RETURNING id`,
    values,
  ) as number;
  connection.run(
    `INSERT INTO segments (head, end_byte, id, file_id, start_byte, lines, provisional, ${COUNTS}, ingested_ms)
     VALUES (:head, :endByte, :id, :fileId, :startByte, :lines, :provisional, ${COUNT_VALUES}, :ingestedMs)`,
    { ...values, fileId, provisional: provisional && JSON.stringify(provisional) },
  );
  // Only a provisional segment's remarks are kept apart. Those about the records of any other are still counted.
  for (const remark of read.remarks.filter(({ type }) => !isReadAgain || type === "warning")) {
    const day = remark.type === "lost" ? dayOf(remark.timeMs ?? 0) : 0;
    connection.run(
      `INSERT INTO remarks VALUES (:fileId, :type, :reason, :day, :segmentId, :count, :line, :text, :timeMs)
       ON CONFLICT DO UPDATE SET count = count + :count, time_ms = min(time_ms, :timeMs)`,
      { ...remark, fileId, day, segmentId: provisional ? segment.id : "" },
    );
  }
}

/** Says whether it was a segment of whole lines, which is withdrawn only when its file is read again in another time zone. */
function withdrawSegment(connection: Connection, head: string, id: string): boolean {
  const [withdrawn] = connection.rows<RecordCounts & { fileId: number; startByte: number; provisional: string | null }>(
    `DELETE FROM segments WHERE head = ? AND id = ? RETURNING file_id AS fileId, start_byte AS startByte, provisional, ${COUNTS}`,
    [head, id],
  );
  if (!withdrawn) return false;
  const subtractions = COUNT_NAMES.map((name) => `${name} = ${name} - :${name}`).join(", ");
  connection.run(`UPDATE files SET ${subtractions} WHERE id = :fileId`, { ...withdrawn });
  connection.run("DELETE FROM remarks WHERE file_id = ? AND segment_id = ?", [withdrawn.fileId, id]);
  if (withdrawn.provisional !== null) return false;
  if (withdrawn.startByte === 0) connection.run("DELETE FROM remarks WHERE file_id = ? AND type = 'warning'", [withdrawn.fileId]);
  return true;
}

function nestCounts<Row extends RecordCounts>({ records, stored, merged, skipped, duplicate, rejected, ...rest }: Row) {
  return { ...rest, counts: { records, stored, merged, skipped, duplicate, rejected } };
}

export function readSegments(connection: Connection, head: string): Segment[] {
  const rows = connection.rows<Omit<Segment, "counts" | "provisional"> & RecordCounts & { provisional: string | null }>(
    `SELECT s.id, s.head, s.start_byte AS startByte, s.end_byte AS endByte, s.lines, s.provisional, s.ingested_ms AS ingestedMs,
       f.source, f.path, f.format, ${COUNT_NAMES.map((name) => `s.${name}`).join(", ")}
     FROM segments s JOIN files f ON f.id = s.file_id WHERE s.head = ? ORDER BY s.end_byte`,
    [head],
  );
  return rows.map((row) => ({ ...nestCounts(row), provisional: row.provisional === null ? null : JSON.parse(row.provisional) }));
}

export function readFiles(connection: Connection): FileAccount[] {
  const sql = `SELECT source, path, format, ingested_ms AS lastIngestedMs, ${COUNTS},
      (SELECT max(ingested_ms) FROM segments WHERE file_id = files.id AND rejected > 0) AS lastRejectedMs
    FROM files ORDER BY source, path, format`;
  return connection.rows<Omit<FileAccount, "counts"> & RecordCounts>(sql).map(nestCounts);
}

export function readRemarks(connection: Connection, types: readonly Remark["type"][]): (Remark & FileOrigin)[] {
  // With min(), SQLite takes the bare columns from the row that has the minimum.
  return connection
    .rows<Remark & FileOrigin & { example: string }>(
      `SELECT f.source, f.path, f.format, r.type, r.reason, sum(r.count) AS count, min(r.segment_id) AS example, r.line, r.text,
         r.time_ms AS timeMs
       FROM remarks r JOIN files f ON f.id = r.file_id WHERE r.type IN (SELECT value FROM json_each(?))
       GROUP BY f.source, f.path, f.format, r.type, r.reason, r.day`,
      [JSON.stringify(types)],
    )
    .map(({ example: _, ...remark }) => remark);
}

export function saveWorker(connection: Connection, worker: WorkerStatus): void {
  connection.writing(() => {
    const sql = "INSERT OR REPLACE INTO workers VALUES (:id, :paths, :state, :error, :startedMs, :heartbeatMs)";
    connection.run(sql, { ...worker, paths: JSON.stringify(worker.paths) });
    connection.run("DELETE FROM workers WHERE heartbeat_ms < ?", [worker.heartbeatMs - WORKER_MEMORY_MS]);
  });
}

export function readWorkers(connection: Connection): WorkerStatus[] {
  return connection
    .rows<Omit<WorkerStatus, "paths"> & { paths: string }>(
      "SELECT id, paths, state, error, started_ms AS startedMs, heartbeat_ms AS heartbeatMs FROM workers ORDER BY id",
    )
    .map((worker) => ({ ...worker, paths: JSON.parse(worker.paths) }));
}
