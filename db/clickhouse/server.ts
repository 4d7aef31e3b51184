import { Readable } from "node:stream";
import { type ClickHouseClient, ClickHouseLogLevel, type ClickHouseSettings, createClient } from "@clickhouse/client";
import type { ClickHouseAddress } from "../../lib/store/clickhouse-settings";
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "../../lib/time/periods";
import { explain } from "./errors";
import { once } from "./once";

/** How long to wait for a lookup in a small table, for a query or a batch, and for rebuilding or pruning. */
export const TIMEOUT_MS = { lookup: 20 * SECOND_MS, query: 5 * MINUTE_MS, upkeep: HOUR_MS };

/** Sent with every statement, so that no profile on the server can weaken them. */
const SETTINGS: ClickHouseSettings = {
  // A failure must arrive as an error, never as the end of a shorter answer.
  wait_end_of_query: 1,
  skip_unavailable_shards: 0,
  // An insert is done only when every shard has its rows.
  insert_distributed_sync: 1,
  connect_timeout_with_failover_ms: 2000,
  join_use_nulls: 0,
  // A very large day is rolled up through the disk, rather than not at all.
  max_bytes_before_external_group_by: String(2 ** 31),
  output_format_json_quote_64bit_integers: 0,
  output_format_json_quote_denormals: 0,
  // An alert's evidence can be thousands of conditions.
  max_query_size: String(2 ** 26),
  max_ast_elements: String(2 ** 22),
  max_expanded_ast_elements: String(2 ** 22),
};

/** Old servers refuse settings that they do not know. */
const LATER_SETTINGS: [sinceVersion: number, ClickHouseSettings][] = [
  [20, { max_partitions_per_insert_block: "0" }],
  // Each shard would otherwise build rollups from its own rows alone.
  [21, { parallel_distributed_insert_select: "0" }],
  [22, { async_insert: 0 }],
];

/** One ClickHouse server. Every failure leaves here explained. */
export class Server {
  readonly #client: ClickHouseClient;

  /** The first number of its version, which is the year of its release. */
  readonly version = once(async () => {
    const { data } = await this.#select<[string]>("SELECT version()", {}, TIMEOUT_MS.lookup);
    return Number.parseInt(data[0]?.[0] ?? "", 10);
  });

  constructor(readonly address: ClickHouseAddress) {
    const { origin, username, password } = address;
    this.#client = createClient({
      url: origin,
      username,
      password,
      application: "egresscope",
      request_timeout: TIMEOUT_MS.upkeep,
      log: { level: ClickHouseLogLevel.OFF },
    });
  }

  async tuples<Tuple extends unknown[]>(query: string, timeoutMs = TIMEOUT_MS.query): Promise<Tuple[]> {
    return (await this.#select<Tuple>(query, await this.#versionSettings(), timeoutMs)).data;
  }

  async rows<Row>(query: string, timeoutMs = TIMEOUT_MS.query): Promise<Row[]> {
    const { meta = [], data } = await this.#select<unknown[]>(query, await this.#versionSettings(), timeoutMs);
    return data.map((tuple) => Object.fromEntries(meta.map(({ name }, index) => [name, tuple[index]])) as Row);
  }

  async run(query: string): Promise<void> {
    const clickhouse_settings = await this.#versionSettings();
    await this.#request(TIMEOUT_MS.upkeep, (abort_signal) => this.#client.command({ query, clickhouse_settings, abort_signal }));
  }

  /** Runs an `INSERT ... FORMAT` with this data. */
  async send(query: string, data: Buffer): Promise<void> {
    const clickhouse_settings = await this.#versionSettings();
    await this.#request(TIMEOUT_MS.query, async (abort_signal) => {
      const values = Readable.from([data], { objectMode: false });
      const { stream } = await this.#client.exec({ query, values, clickhouse_settings, abort_signal });
      await stream.toArray();
    });
  }

  close(): Promise<void> {
    return this.#client.close();
  }

  async #versionSettings(): Promise<ClickHouseSettings> {
    const version = await this.version();
    return Object.assign({}, SETTINGS, ...LATER_SETTINGS.filter(([since]) => version >= since).map(([, settings]) => settings));
  }

  #select<Tuple>(query: string, clickhouse_settings: ClickHouseSettings, timeoutMs: number) {
    return this.#request(timeoutMs, async (abort_signal) => {
      const result = await this.#client.query({ query, format: "JSONCompact", clickhouse_settings, abort_signal });
      return result.json<Tuple>();
    });
  }

  async #request<T>(timeoutMs: number, request: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(), timeoutMs);
    try {
      return await request(timeout.signal);
    } catch (error) {
      throw explain(timeout.signal.aborted ? `it or a shard was silent for ${timeoutMs / SECOND_MS} s` : error, this.address);
    } finally {
      clearTimeout(timer);
    }
  }
}
