import { closeSync, fsyncSync, openSync, writeSync } from "node:fs";
import { Random } from "../../ingest/demo/random";
import { dayOf, HOUR_MS, MINUTE_MS } from "../../lib/time/periods";

const HOURS = 60 * 24;
const HOSTS = 20_000;
const LINES_PER_RUN = 100;
const TUNNEL_SHARE = 0.22;
const WRITE_SHARE = 0.08;
const NOUNS =
  "amber birch cedar delta ember fjord grove heron inlet juniper kelp larch maple nettle osprey pine quartz reed".split(" ");

const wordOf = (rank: number) => `${NOUNS[rank % NOUNS.length]}${Math.floor(rank / NOUNS.length) || ""}`;

/** Package mirrors, APIs, searches and documents, which differ in how often a URL repeats. */
function pathOn(host: number, random: Random): string {
  const word = () => wordOf(random.zipf(40_000));
  switch (host % 4) {
    case 0:
      return `/dist/${word()}/${random.hex(24)}/${word()}-${random.integer(0, 9)}.${random.integer(0, 30)}.tar.gz`;
    case 1:
      return `/v2/${word()}/${random.integer(1, 900_000)}?cursor=${random.hex(12)}&limit=${random.integer(1, 9)}0`;
    case 2:
      return random.chance(0.5) ? `/index/${word()}/` : `/search?q=${word()}+${word()}`;
    default:
      return `/guide/${word()}/${word()}/${word()}.html`;
  }
}

function* linesOfRun(index: number, startMs: number, count: number, random: Random): Generator<[number, string]> {
  const user = `run-${index.toString(36)}-${random.hex(8)}`;
  const client = `10.8.${random.integer(0, 7)}.${random.integer(1, 250)}`;
  const lengthMs = random.around(10 * MINUTE_MS, 0.8);
  for (let left = count; left > 0; ) {
    const host = random.zipf(HOSTS);
    const name = `${host % 3 === 0 ? "www" : "api"}.${wordOf(host)}-site.example`;
    const isTunnel = random.chance(TUNNEL_SHARE);
    let timeMs = Math.floor(startMs + random.fraction() * lengthMs);
    for (let burst = Math.min(left, random.integer(1, 8)); burst > 0; burst--, left--) {
      timeMs += random.integer(5, 800);
      const isWrite = random.chance(WRITE_SHARE / (1 - TUNNEL_SHARE));
      const request = isTunnel
        ? `CONNECT ${name}:443`
        : `${isWrite ? random.pick(["POST", "POST", "POST", "PUT"]) : "GET"} https://${name}${pathOn(host, random)}`;
      const isDenied = random.chance(0.02);
      const result = isDenied
        ? "TCP_DENIED/403"
        : isTunnel
          ? "TCP_TUNNEL/200"
          : `TCP_MISS/${random.chance(0.9) ? 200 : random.pick([304, 302, 404])}`;
      const hop = isDenied ? "HIER_NONE/-" : `HIER_DIRECT/198.51.100.${host % 250}`;
      const duration = String(random.around(90, 1)).padStart(6);
      const line = `${(timeMs / 1000).toFixed(3)} ${duration} ${client} ${result} ${random.around(5000, 2)} ${request} ${user} ${hop}`;
      yield [timeMs, `${line} ${isTunnel ? "-" : "application/octet-stream"}\n`];
    }
  }
}

/** Writes a synthetic log in Squid's native format, in time order. The same arguments give the same log. */
export function writeVolumeLog(path: string, lineCount: number, startMs = Date.UTC(2026, 2, 2)): void {
  const random = new Random(dayOf(startMs));
  const runs = Math.ceil(lineCount / LINES_PER_RUN);
  const sizes = Array.from({ length: runs }, () => random.around(1000, 1));
  const scale = lineCount / sizes.reduce((sum, size) => sum + size);
  const file = openSync(path, "w");
  let pending: [number, string][] = [];
  let [run, planned, written] = [0, 0, 0];
  for (let hour = 1; hour <= HOURS; hour++) {
    for (; run < Math.round((runs * hour) / HOURS); run++) {
      planned += (sizes[run] as number) * scale;
      const count = Math.round(planned) - written;
      written += count;
      for (const line of linesOfRun(run, startMs + (hour - random.fraction()) * HOUR_MS, count, random)) pending.push(line);
    }
    const endMs = hour === HOURS ? Number.POSITIVE_INFINITY : startMs + hour * HOUR_MS;
    const due = pending.filter(([timeMs]) => timeMs < endMs).sort((a, b) => a[0] - b[0]);
    writeSync(file, due.map(([, line]) => line).join(""));
    pending = pending.filter(([timeMs]) => timeMs >= endMs);
  }
  // Otherwise the system would write it out in the middle of what is timed next.
  fsyncSync(file);
  closeSync(file);
}
