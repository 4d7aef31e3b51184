import * as z from "zod";
import { InputError } from "../errors";

export const CLICKHOUSE_URL_VARIABLE = "EGRESSCOPE_CLICKHOUSE_URL";

const DEFAULT_DATABASE = "egresscope";
const URL_SHAPE = "expected http(s)://[user:password@]host:port[/database], with special characters in the password %-encoded";

/** A server's HTTP interface. Only `origin` may appear in messages. */
export interface ClickHouseAddress {
  origin: string;
  username: string;
  password: string;
}

export interface ClickHouseTarget {
  server: ClickHouseAddress;
  database: string;
  cluster: { name: string; shards: ClickHouseAddress[] } | null;
}

function parseUrl(text: string): (ClickHouseAddress & { database: string }) | null {
  try {
    const { protocol, origin, username, password, pathname, search, hash } = new URL(text);
    const path = /^\/(?:([A-Za-z_]\w*)\/?)?$/.exec(pathname);
    if (!/^https?:$/.test(protocol) || !path || search || hash) return null;
    const database = path[1] ?? DEFAULT_DATABASE;
    return { origin, username: decodeURIComponent(username), password: decodeURIComponent(password), database };
  } catch {
    return null;
  }
}

const serverUrl = z.string().refine((text) => parseUrl(text) !== null, URL_SHAPE);

export const clickHouseSettingsSchema = z
  .strictObject({
    url: serverUrl.optional(),
    cluster: z.string().min(1).optional(),
    shards: z.array(serverUrl).min(1).optional(),
  })
  .refine(({ cluster, shards }) => (cluster === undefined) === (shards === undefined), "cluster and shards go together")
  .prefault({});

/** Where events are kept, or null for SQLite. The environment's URL comes before the configuration's. */
export function clickHouseTarget(
  { url, cluster, shards = [] }: z.output<typeof clickHouseSettingsSchema>,
  urlFromEnvironment?: string,
): ClickHouseTarget | null {
  const text = urlFromEnvironment || url;
  if (!text) {
    if (cluster) throw new InputError(`clickhouse.cluster is set, but neither clickhouse.url nor ${CLICKHOUSE_URL_VARIABLE}.`);
    return null;
  }
  const parsed = parseUrl(text);
  if (!parsed) throw new InputError(`${CLICKHOUSE_URL_VARIABLE}: ${URL_SHAPE}`);

  const { database, origin, username, password } = parsed;
  const server = { origin, username: username || "default", password };
  const addresses = shards.flatMap((shard) => parseUrl(shard) ?? []);
  const withLogin = (shard: ClickHouseAddress) => (shard.username ? shard : { ...server, origin: shard.origin });
  return { server, database, cluster: cluster ? { name: cluster, shards: addresses.map(withLogin) } : null };
}
