// Pastes the manual's lines for an existing Squid into Debian's stock configuration, on each build.
import { createHash, randomUUID } from "node:crypto";
import { chmodSync, mkdirSync, readFileSync } from "node:fs";
import type { Egresscope } from "../support/egresscope";
import { expect } from "../support/test";
import { blockWith } from "./squid/manual";
import { type Operator, statusOf, test } from "./squid/operator";
import { PROGRAMS } from "./squid/squid";

const snippet = (words: string) => blockWith("docs/proxy.md", words);
const SAVE = "/wiki.cgi?id=Notes&action=save&text=hello";

/** Only the system's folders and the port are moved. The pasted lines go where the stock file includes conf.d. */
async function startStockSquid(egresscope: Egresscope, operator: Operator, program: string, pasted: string): Promise<void> {
  mkdirSync(egresscope.path("log"));
  chmodSync(egresscope.path("log"), 0o777);
  const moved = (text: string) =>
    text.replaceAll("/etc/squid/", `${egresscope.path("etc")}/`).replaceAll(/\/var\/(log|spool)\/squid/g, egresscope.path("log"));
  const stock = readFileSync("/etc/squid/squid.conf", "utf8").replace(
    /^http_port 3128$/m,
    `http_port 127.0.0.1:${operator.proxyPort}`,
  );
  expect(stock.match(/^http_port .*/gm)).toEqual([`http_port 127.0.0.1:${operator.proxyPort}`]);
  const besideTheSystemsSquid = `
    acl SSL_ports port ${operator.origin.httpsPort}
    access_log stdio:/var/log/squid/access.log
    cache_log /var/log/squid/cache.log
    pid_filename none
    netdb_filename none
    visible_hostname proxy.example
    pinger_enable off
    shutdown_lifetime 0 seconds\n`;
  egresscope.write("etc/squid.conf", moved(operator.confinement() + besideTheSystemsSquid + stock));
  egresscope.write("etc/conf.d/pasted.conf", `${moved(pasted)}\n`);
  const squid = `${program} -n test${randomUUID().slice(0, 8)} -f etc/squid.conf`;
  await operator.run(`${squid} -k parse`);
  operator.startSquid(squid);
  await operator.untilAccepting(1, "log/cache.log");
}

for (const [name, program] of Object.entries({ ...PROGRAMS, "Squid without OpenSSL": process.env.EGRESSCOPE_PLAIN_SQUID })) {
  if (!program) continue;
  test.describe(name, () => {
    test("the log format shows writes by GET and upload sizes", async ({ egresscope, operator }) => {
      await startStockSquid(egresscope, operator, program, snippet("logformat"));
      const proxy = `-x 127.0.0.1:${operator.proxyPort} --insecure`;
      await operator.run(`${statusOf(operator.http(SAVE), proxy)}\n${statusOf(operator.https("/"), proxy)}`);
      await expect.poll(() => operator.read("log/egress.log")).toContain("TCP_TUNNEL");
      await egresscope.run(["ingest", "log"]);
      expect(await egresscope.exported("events")).toMatchObject([
        { url: operator.http(SAVE), access: "likely_write", bytes_sent: expect.any(Number) },
        { blind_spot: "tunnel", bytes_sent: expect.any(Number) },
      ]);
    });

    test("a stock log gains its queries, and runs their passwords and a policy", async ({ egresscope, operator }) => {
      egresscope.write("etc/secret", "a random line\n");
      egresscope.write("etc/check-run", snippet("sha256sum"));
      const policy = await egresscope.run(["policy", "export", "--policy", "-"], { input: "default:\n  read: anywhere\n" });
      egresscope.write("etc/egresscope.conf", policy.stdout);
      const passwords = snippet("auth_param");
      await startStockSquid(egresscope, operator, program, `${snippet("strip_query_terms")}\n${passwords}`);

      const password = createHash("sha256").update("Run-1:a random line").digest("hex");
      const save = (run: string) => statusOf(operator.http(SAVE), `-x ${run}:${password}@127.0.0.1:${operator.proxyPort}`);
      expect((await operator.run(`${save("Run-1")}\n${save("Run-2")}`)).stdout).toBe("200\n407\n");
      await egresscope.run(["ingest", "log/access.log"]);
      expect(await egresscope.exported("events")).toMatchObject([{ run: "Run-1", url: operator.http(SAVE) }]);

      await operator.stopSquid();
      await operator.run("rm -r log");
      await startStockSquid(egresscope, operator, program, passwords.replace(/.*$/, snippet("include ")));
      const read = save("Run-1").replace(SAVE, "/");
      expect((await operator.run(`${read}\n${save("Run-1")}`)).stdout).toBe("200\n403\n");
    });
  });
}
