import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";

export interface Measurement {
  wallSeconds: number;
  /** Null where there is no /proc to ask. */
  peakMegabytes: number | null;
  output: string;
}

export function isInstalled(program: string): boolean {
  return spawnSync(program, ["--version"]).error === undefined;
}

const RESIDENT = { now: /VmRSS:\s*(\d+)/, peak: /VmHWM:\s*(\d+)/ };

/** The memory that a running process has, or the most that it has had so far. */
export function megabytesOf(pid: number | undefined, which: keyof typeof RESIDENT): number | null {
  try {
    const kibibytes = RESIDENT[which].exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
    return kibibytes ? (Number(kibibytes) * 1024) / 1e6 : null;
  } catch {
    return null;
  }
}

export async function measure(program: string, args: string[], { keepOutput = true } = {}): Promise<Measurement> {
  const startMs = performance.now();
  const child = spawn(program, args, { stdio: ["ignore", keepOutput ? "pipe" : "ignore", "pipe"] });
  const result: Measurement = { wallSeconds: 0, peakMegabytes: null, output: "" };
  let messages = "";
  child.stdout?.on("data", (chunk) => {
    result.output += chunk;
  });
  child.stderr?.on("data", (chunk) => {
    messages = `${messages}${chunk}`.slice(-2000);
  });
  const watch = setInterval(() => {
    result.peakMegabytes = megabytesOf(child.pid, "peak") ?? result.peakMegabytes;
  }, 50);
  const [code] = await once(child, "close").finally(() => clearInterval(watch));
  if (code !== 0) throw new Error(`${program} ${args.join(" ")} exited with ${code}:\n${messages}`);
  return { ...result, wallSeconds: (performance.now() - startMs) / 1000 };
}

export function printTable(header: string[], rows: (string | number | null)[][]): void {
  const cell = (value: string | number | null) =>
    typeof value === "number" ? value.toLocaleString("en-US", { maximumFractionDigits: value < 100 ? 1 : 0 }) : (value ?? "-");
  for (const row of [header, header.map(() => "---"), ...rows]) console.log(`| ${row.map(cell).join(" | ")} |`);
  console.log();
}
