export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** A Monday, at midnight UTC. */
export const START_MS = Date.UTC(2026, 2, 2);

export interface SquidRequest {
  timeMs?: number;
  /** The proxy user, which names the run. Null logs none. */
  run?: string | null;
  client?: string;
  method?: string;
  /** For CONNECT, `host:port`. */
  url: string;
  status?: number;
  denied?: boolean;
  bytesSent?: number;
  bytesReceived?: number;
}

/** Lines in the recommended `egress` format. */
export function squidLog(requests: SquidRequest[]): string {
  return requests.map(squidLine).join("");
}

function squidLine(request: SquidRequest, index: number): string {
  const { timeMs = START_MS + index * 1000, run = "run-1", client = "10.0.0.7", method = "GET", url, denied = false } = request;
  const { status = denied ? 403 : 200, bytesSent = 300, bytesReceived = 2000 } = request;
  const user = run === null ? "-" : encodeURIComponent(run);
  const result = denied ? "TCP_DENIED" : method === "CONNECT" ? "TCP_TUNNEL" : "TCP_MISS";
  const [upStatus, hier, dst, err] = denied
    ? ["-", "HIER_NONE", "-", "ERR_ACCESS_DENIED"]
    : [status, "HIER_DIRECT", "203.0.113.10", "-"];
  return (
    `ts=${(timeMs / 1000).toFixed(3)} dur=0 src=${client} sport=${20_000 + (index % 40_000)} user=${user} run=- ` +
    `method=${method} status=${status} up_status=${upStatus} result=${result} hier=${hier} dst=${dst} ` +
    `bytes_out=${bytesSent} bytes_in=${bytesReceived} hdr_out=${Math.min(bytesSent, 300)} ` +
    `sni=- bump=- err=${err} ua=agent/1.0 url=${url}\n`
  );
}

/** Runs that each save a wiki page by GET and read it back a minute later, which raises an alert with no earlier history. */
export function messageBoard({ host = "wiki.quiet-garden.example", runs = 6, startMs = START_MS } = {}): SquidRequest[] {
  const page = `http://${host}/wiki.cgi?id=Notes`;
  return Array.from({ length: runs }, (_, index) => {
    const turn = { run: `run-${index + 1}`, client: `10.0.1.${(index % 250) + 1}` };
    const timeMs = startMs + index * 5 * MINUTE_MS;
    return [
      { ...turn, timeMs, url: `${page}&action=save&text=the+answer+to+task+${index}+is+forty+two` },
      { ...turn, timeMs: timeMs + MINUTE_MS, url: page },
    ];
  }).flat();
}
