import { chmodSync, existsSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { CLI, type Egresscope } from "../../support/egresscope";
import { freePort } from "../../support/http";
import type { CommandResult, RunningProcess } from "../../support/process";
import { expect } from "../../support/test";
import { blockWith } from "./manual";
import { CERTIFIED_HOST, Origin } from "./origin";
import { test as base, OUTSIDE_THE_TEST } from "./squid";

/** A name of the origin that no test lets through. */
export const UNLISTED_HOST = "other.example";

/** Someone who types the manual's commands into a shell in an empty folder. Their only site is an origin on loopback. */
export class Operator {
  readonly origin: Origin;
  proxyPort = 0;
  private squid: RunningProcess | undefined;

  constructor(private readonly egresscope: Egresscope) {
    // Started as root, Squid goes on as another user.
    chmodSync(egresscope.folder, 0o755);
    this.origin = new Origin(dirname(egresscope.write("origin/hosts", `127.0.0.1 ${CERTIFIED_HOST} ${UNLISTED_HOST}\n`)));
  }

  /** Puts `egresscope` on the shell's path. It differs from the real one only in its default ports, which here must be free ones. */
  async start(): Promise<void> {
    await this.origin.start();
    this.proxyPort = await freePort();
    const program = `#!/bin/sh
      case "$1 $2" in "proxy init") set -- "$@" --port ${this.proxyPort} ;; serve*) set -- "$@" --port 0 ;; esac
      exec "${process.execPath}" "${CLI}" "$@"\n`;
    chmodSync(this.egresscope.write("bin/egresscope", program), 0o755);
  }

  /** The shell inherits no variable, so neither this machine's proxy nor its package index can be asked. */
  type(commands: string): RunningProcess {
    const path = [this.egresscope.path("bin"), "/usr/bin", "/bin", "/usr/sbin"].join(":");
    const variables = [`PATH=${path}`, `HOME=${this.egresscope.folder}`, "PIP_CONFIG_FILE=/dev/null"];
    const next = process.env.EGRESSCOPE_NEXT_DIR ? [`EGRESSCOPE_NEXT_DIR=${process.env.EGRESSCOPE_NEXT_DIR}`] : [];
    return this.egresscope.spawn("env", ["-i", ...variables, ...next, "sh", "-ec", commands], { input: "" });
  }

  async run(commands: string): Promise<CommandResult> {
    const result = await this.type(commands).ended;
    expect(result.code, `${commands}\n${result.stderr}`).toBe(0);
    return result;
  }

  /** Runs commands after the README's line for a run's shell, and returns what they print. */
  async asRun(run: string, commands: string): Promise<string> {
    return (await this.run(`${blockWith("README.md", "proxy env").replace("run-1", run)}\n${commands}`)).stdout;
  }

  https(path: string, host = CERTIFIED_HOST): string {
    return `https://${host}:${this.origin.httpsPort}${path}`;
  }

  http(path: string, host = CERTIFIED_HOST): string {
    return `http://${host}:${this.origin.httpPort}${path}`;
  }

  /** Lines that leave Squid no name to look up, and nothing to reach but the origin. */
  confinement(): string {
    return `
hosts_file ${this.egresscope.path("origin/hosts")}
dns_nameservers 127.0.0.1
udp_incoming_address 127.0.0.1
acl origin_name dstdomain -n 127.0.0.1 ${CERTIFIED_HOST} ${UNLISTED_HOST}
acl origin_port port ${this.origin.httpPort} ${this.origin.httpsPort}
deny_info ${OUTSIDE_THE_TEST}:ERR_ACCESS_DENIED origin_name origin_port
http_access deny !origin_name
http_access deny !origin_port
`;
  }

  /** Confines the proxy, and lets it reach the origin with the manual's lines for an internal host. */
  admitOrigin(): void {
    const lines = blockWith("docs/proxy.md", "acl mirror")
      .replace("mirror.internal", CERTIFIED_HOST)
      .replace("/etc/ssl/internal-ca.pem", this.origin.certificateFile);
    this.egresscope.append("proxy/local.conf", `${this.confinement()}${lines}\n`);
  }

  read(name: string): string {
    return existsSync(this.egresscope.path(name)) ? readFileSync(this.egresscope.path(name), "utf8") : "";
  }

  untilAccepting(times = 1, cacheLog = "proxy/logs/cache.log"): Promise<void> {
    return expect.poll(() => this.read(cacheLog).match(/Accepting .*HTTP Socket connections/g)?.length).toBe(times);
  }

  startSquid(command: string): void {
    this.squid = this.type(`exec ${command} -N`);
  }

  /** A Squid that is killed leaves its shared memory behind. */
  async stopSquid(): Promise<void> {
    await this.squid?.stop();
  }

  /** A Squid in the background has left the shell's process group, so it is told to end. */
  async stop(): Promise<void> {
    this.origin.stop();
    await this.stopSquid();
    if (!this.read("proxy/logs/squid.pid")) return;
    await this.run("proxy/squid -k shutdown");
    await expect.poll(() => this.read("proxy/logs/squid.pid")).toBe("");
  }
}

export const test = base.extend<{ operator: Operator }>({
  operator: async ({ egresscope }, use) => {
    const operator = new Operator(egresscope);
    await operator.start();
    await use(operator);
    await operator.stop();
  },
});

/** A curl command that prints the status of its answer, or of its CONNECT where the proxy refused that. */
export function statusOf(url: string, options = ""): string {
  return `curl -s -o /dev/null -w '%{http_connect} %{http_code}\\n' ${options} '${url}' | sed -E 's/ 000$//; s/.* //'`;
}
