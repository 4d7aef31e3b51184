import type { ConnectionRole } from "../../../lib/event/event";
import type { LogRecord } from "../../../lib/event/log-record";
import { addressOrNull, looksLikeAddress, portOf } from "../shared/endpoint";
import { type JsonObject, listOf } from "../shared/json";
import { requestFields } from "../shared/observed-request";
import { BAD_ADDRESS, BAD_COUNT, BAD_TIME, INBOUND, type ParseResult, skipped } from "../shared/parse-result";
import { makeRecord } from "../shared/record";
import { parseTimestamp } from "../shared/timestamp";
import { countOf, isBadCount, secondsToMs, statusOf, textOf } from "../shared/values";

/** A uid is never reused, and the conn row spans all the others. */
const JOIN_GAP_MS = 600_000;
/** No reply, and a refused connection. Neither is a policy's verdict. */
const FAILED_STATES = new Set(["S0", "REJ", "RSTOS0", "SH"]);

/** The log that a row belongs to, where no `#path` or `_path` says so. */
function pathOf(row: JsonObject): string | null {
  const has = (...keys: string[]) => keys.some((key) => key in row);
  if (has("conn_state", "orig_bytes")) return "conn";
  if (has("request_body_len", "uri", "status_code") && !has("call_id", "request_from")) return "http";
  if (has("query", "trans_id")) return "dns";
  return has("established", "server_name", "ssl_history", "resumed") || (has("cipher") && has("version")) ? "ssl" : null;
}

export function idField(row: JsonObject, name: string): unknown {
  return row[`id.${name}`] ?? row[`id_${name}`] ?? (row.id as JsonObject | null | undefined)?.[name];
}

export function readRow(row: JsonObject, statedPath: string | null): ParseResult {
  // Sites add filtered copies under names such as conn_long or http-2, which hold the same connections.
  const path = statedPath === null ? pathOf(row) : statedPath.replace(/^quic$/, "ssl").replace(/(?:-\d+|_red)$/, "");
  if (path !== "conn" && path !== "http" && path !== "ssl" && path !== "dns") {
    return skipped("a Zeek log other than conn, http, ssl, quic and dns");
  }
  const timeMs = parseTimestamp(row.ts);
  const client = addressOrNull(textOf(idField(row, "orig_h")));
  const destIp = addressOrNull(textOf(idField(row, "resp_h")));
  if (timeMs === null) return BAD_TIME;
  if (client === null || destIp === null) return BAD_ADDRESS;

  // For ICMP, the ports hold the type and the code.
  const port = row.proto === "icmp" ? null : portOf(idField(row, "resp_p"));
  const uid = textOf(row.uid);
  // The interim rows of a long connection are running totals, so they count as rival reports, of which the largest stands.
  const observer = path === "conn" ? `after ${secondsToMs(row.duration)}` : undefined;
  const record = (role: ConnectionRole, fields: Partial<LogRecord>) =>
    makeRecord({
      type: "flow",
      layer: "network",
      timeMs,
      client,
      destIp,
      port,
      connection: uid === null ? undefined : { key: `zeek ${uid}`, role, gapMs: JOIN_GAP_MS, observer },
      ...fields,
    });

  switch (path) {
    case "conn":
      if (isFalse(row.local_orig) && isTrue(row.local_resp)) return INBOUND;
      if (isBadCount(row.orig_bytes) || isBadCount(row.resp_bytes)) return BAD_COUNT;
      return record("totals", {
        durationMs: secondsToMs(row.duration),
        // UDP has no handshake, so a datagram without a reply has still left.
        decision: row.proto === "tcp" && FAILED_STATES.has(textOf(row.conn_state) ?? "") ? "failed" : "allowed",
        bytesSent: countOf(row.orig_bytes),
        bytesReceived: countOf(row.resp_bytes),
      });
    case "http": {
      const server = { host: destIp, port };
      return record("request", {
        ...requestFields({ method: textOf(row.method), hostHeader: textOf(row.host), target: textOf(row.uri), server }),
        status: statusOf(row.status_code),
        bytesSent: countOf(row.request_body_len),
        bytesReceived: countOf(row.response_body_len),
      });
    }
    case "ssl":
      return record("opening", { host: textOf(row.server_name) });
    case "dns": {
      const host = textOf(row.query);
      if (host === null) return skipped("a DNS message without a question");
      const answers = listOf(row.answers).filter((answer): answer is string => looksLikeAddress(textOf(answer) ?? ""));
      return record("request", { type: "lookup", host, answers: answers.length > 0 ? answers : undefined });
    }
  }
}

const isTrue = (value: unknown) => value === true || value === "T";
const isFalse = (value: unknown) => value === false || value === "F";
