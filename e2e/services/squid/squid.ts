import { randomUUID } from "node:crypto";
import { chmodSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort } from "../../support/http";
import { RunningProcess } from "../../support/process";
import { test as base, expect } from "../../support/test";
import { ProxyClient } from "./client";
import { Origin } from "./origin";

export const INSTALLED = existsSync("/usr/sbin/squid") ? "/usr/sbin/squid" : "squid";
/** The installed Squid, and one more if it is named, such as scripts/unpack-squid-6.sh makes. Both use the installed helpers. */
export const PROGRAMS = { "installed Squid": INSTALLED, "second Squid": process.env.EGRESSCOPE_SECOND_SQUID };
const HELPERS = "/usr/lib/squid";
const OPEN_RULES = "acl known proxy_auth REQUIRED\nhttp_access allow known\nhttp_access deny all\n";
const LOG_FORMAT =
  "ts=%ts.%03tu dur=%tr src=%>a sport=%>p user=%#un run=%#.64{X-Run-Id}>h method=%>rm status=%>Hs up_status=%<Hs result=%Ss " +
  "hier=%Sh dst=%<a bytes_out=%>st bytes_in=%<st hdr_out=%>sh sni=%#ssl::>sni bump=%ssl::bump_mode err=%err_code " +
  "ua=%#.120{User-Agent}>h url=%>ru";

/** What Squid answers for a destination that the test did not set up, so that it never passes for the exported rules' 403. */
export const OUTSIDE_THE_TEST = 451;

/** A real Squid on 127.0.0.1 that takes any password, and can reach nothing but the test's own origin. */
export class Squid {
  readonly folder = mkdtempSync(join(tmpdir(), "egresscope-squid-"));
  readonly accessLog = join(this.folder, "access.log");
  readonly origin = new Origin(this.folder);
  private readonly arguments = ["-n", `test${randomUUID().slice(0, 8)}`, "-f", join(this.folder, "squid.conf")];
  private process: RunningProcess | undefined;

  constructor(private readonly program: string) {}

  /** Starts with rules that allow every run everything. `hosts` become names of the origin. */
  async start(hosts: string[], { bump = false } = {}): Promise<ProxyClient> {
    // Started as root, Squid goes on as another user.
    chmodSync(this.folder, 0o777);
    await this.origin.start();
    const port = await freePort();
    this.write("hosts", hosts.map((host) => `127.0.0.1 ${host}\n`).join(""));
    this.write("rules.conf", OPEN_RULES);
    this.write("squid.conf", this.configuration(port, hosts, bump));
    this.process = new RunningProcess(this.program, ["-N", ...this.arguments]);
    await this.untilAccepting(1);
    return new ProxyClient(port, this.origin);
  }

  /** Loads exported rules as an operator would. Squid must accept them without a warning. */
  async load(rules: string): Promise<void> {
    this.write("rules.conf", rules);
    const { code, stderr } = await new RunningProcess(this.program, ["-k", "parse", ...this.arguments]).ended;
    const complaints = stderr.split("\n").filter((line) => /WARNING|ERROR|FATAL/.test(line) && !line.includes("Processing:"));
    expect({ code, complaints }).toEqual({ code: 0, complaints: [] });
    const before = this.timesAccepting();
    this.process?.child.kill("SIGHUP");
    await this.untilAccepting(before + 1);
  }

  async stop(): Promise<void> {
    await this.process?.stop();
    this.origin.stop();
    const log = this.cacheLog();
    rmSync(this.folder, { recursive: true, force: true });
    expect(log.match(/.*idns(?:ALookup|PTRLookup|SendQuery).*/g), "DNS queries by Squid").toBeNull();
  }

  private configuration(port: number, hosts: string[], bump: boolean): string {
    const { httpPort, httpsPort, certificateFile, keyFile } = this.origin;
    const bumping = `
      sslcrtd_program ${HELPERS}/security_file_certgen
      sslcrtd_children 1 startup=1
      sslproxy_cert_error allow all
      acl step1 at_step SslBump1
      ssl_bump peek step1
      ssl_bump bump all`;
    return `
      http_port 127.0.0.1:${port} ${bump ? `ssl-bump tls-cert=${certificateFile} tls-key=${keyFile}` : ""}
      ${bump ? bumping : ""}
      visible_hostname proxy.example
      pid_filename none
      netdb_filename none
      coredump_dir ${this.folder}
      cache_log ${this.folder}/cache.log
      logformat egress ${LOG_FORMAT}
      access_log stdio:${this.accessLog} egress
      cache deny all
      digest_generation off
      pinger_enable off
      max_filedescriptors 1024
      shutdown_lifetime 0 seconds
      auth_param basic program ${HELPERS}/basic_fake_auth
      auth_param basic children 1

      # Every name that may be reached is in the hosts file, so Squid has nothing to ask. Section 78 would log a query.
      hosts_file ${this.folder}/hosts
      dns_nameservers 127.0.0.1
      udp_incoming_address 127.0.0.1
      debug_options ALL,1 78,3
      acl origin_name dstdomain -n 127.0.0.1 ${hosts.join(" ")}
      acl origin_port port ${httpPort} ${httpsPort}
      deny_info ${OUTSIDE_THE_TEST}:ERR_ACCESS_DENIED origin_name origin_port
      http_access deny !origin_name
      http_access deny !origin_port

      include ${this.folder}/rules.conf
    `.replace(/^ +/gm, "");
  }

  private write(name: string, text: string): void {
    writeFileSync(join(this.folder, name), text);
  }

  private cacheLog(): string {
    const path = join(this.folder, "cache.log");
    return existsSync(path) ? readFileSync(path, "utf8") : "";
  }

  private timesAccepting(): number {
    if (this.process?.running === false) throw new Error(`Squid ended:\n${this.process.stderr}\n${this.cacheLog()}`);
    return this.cacheLog().match(/Accepting .*HTTP Socket connections/g)?.length ?? 0;
  }

  private untilAccepting(times: number): Promise<void> {
    return expect.poll(() => this.timesAccepting(), { timeout: 60_000 }).toBe(times);
  }
}

export const test = base.extend<{ squidProgram: string; squid: Squid }>({
  squidProgram: [INSTALLED, { option: true }],
  squid: async ({ squidProgram }, use) => {
    const squid = new Squid(squidProgram);
    await use(squid);
    await squid.stop();
  },
});

/** Declares the same tests for each Squid. */
export function onEachSquid(declareTests: () => void): void {
  for (const [name, squidProgram] of Object.entries(PROGRAMS)) {
    if (!squidProgram) continue;
    test.describe(name, () => {
      test.use({ squidProgram });
      declareTests();
    });
  }
}
