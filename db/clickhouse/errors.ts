import { ClickHouseError } from "@clickhouse/client";
import { InputError, messageOf } from "../../lib/errors";
import type { ClickHouseAddress } from "../../lib/store/clickhouse-settings";
import { StoreUnavailableError } from "../../lib/store/event-store";

// ClickHouse's error codes, which are the same in old and current versions.
const SHARD_UNREACHABLE = new Set([3, 32, 33, 95, 96, 198, 203, 209, 210, 279, 297, 519, 1000]);
/** Out of time, memory, disk or slots, or going down or coming up. */
const NOT_NOW = new Set([57, 82, 159, 173, 201, 202, 236, 241, 242, 243, 252, 394, 439, 473, 745]);
const MISSING_TABLE = new Set([60, 81, 218]);
const NOT_ALLOWED = new Set([164, 192, 193, 194, 195, 291, 452, 497, 516]);

const LONGEST_DETAIL = 300;

/** A server that is shutting down says this too. */
export class MissingTableError extends StoreUnavailableError {}

/** Says what went wrong without the password, and whether trying again can help. */
export function explain(error: unknown, { origin, password }: ClickHouseAddress): Error {
  const message = messageOf(error) || String((error as NodeJS.ErrnoException).code);
  const code = Number(error instanceof ClickHouseError ? error.code : /\bCode: (\d+)/.exec(message)?.[1]);
  const detail = (password ? message.replaceAll(password, "***") : message)
    .replace(/Code: \d+[,.] (e\.displayText\(\) = )?|DB::\w*Exception: |, e\.what\(\) = [\w:]+/g, "")
    .replace(/\s+/g, " ")
    .slice(0, LONGEST_DETAIL)
    .replace(/[ .]+$/, "");

  if (Number.isNaN(code)) return new StoreUnavailableError(`ClickHouse at ${origin} does not answer: ${detail}.`);
  if (SHARD_UNREACHABLE.has(code)) {
    const shard = /\(([\w.:[\]-]+:\d+)[,)]/.exec(message)?.[1];
    return new StoreUnavailableError(
      `ClickHouse at ${origin} cannot reach ${shard ? `the shard ${shard}` : `a shard: ${detail}`}.`,
    );
  }
  if (MISSING_TABLE.has(code)) return new MissingTableError(`ClickHouse at ${origin} lacks a table: ${detail}.`);
  if (NOT_NOW.has(code)) return new StoreUnavailableError(`ClickHouse at ${origin} cannot answer now: ${detail}.`);
  if (NOT_ALLOWED.has(code)) return new InputError(`ClickHouse at ${origin} refuses this user: ${detail}.`);
  return new Error(`ClickHouse at ${origin} failed with code ${code}: ${detail}.`);
}
