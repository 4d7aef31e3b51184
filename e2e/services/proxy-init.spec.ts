import { statSync } from "node:fs";
import { serverOf } from "../support/egresscope";
import { expect } from "../support/test";
import { blockWith } from "./squid/manual";
import { statusOf, test, UNLISTED_HOST } from "./squid/operator";
import { CERTIFIED_HOST } from "./squid/origin";
import { INSTALLED, onEachSquid } from "./squid/squid";

test("the README's commands lead from an empty folder to an alert on two curl runs", async ({ egresscope, operator, page }) => {
  const [init = "", start = "", serve = "", ...more] = blockWith("README.md", "proxy init").split("\n");
  expect(more).toEqual([]);
  await operator.run(init);
  operator.admitOrigin();
  await operator.run(start);
  await operator.untilAccepting();
  const server = await serverOf(operator.type(serve));

  const notes = operator.https("/wiki.cgi?id=Notes");
  await operator.asRun("run-1", `curl -sSf '${notes}&action=save&text=the+answer+is+42'`);
  expect(await operator.asRun("run-2", `curl -sSf '${notes}'`)).toBe("the answer is 42");

  await expect
    .poll(() => egresscope.exported("alerts"), { timeout: 90_000 })
    .toMatchObject([
      {
        domains: ["quiet-garden.example"],
        signals: expect.arrayContaining([expect.objectContaining({ kind: "shared_channel" })]),
      },
    ]);
  expect(await egresscope.exported("events")).toMatchObject([
    { run: "run-1", url: `${notes}&action=save&text=the+answer+is+42`, access: "likely_write" },
    { run: "run-2", url: notes, access: "read" },
  ]);
  expect((await operator.run("egresscope doctor")).stdout.match(/\? Yes\./g)).toHaveLength(3);

  const [link] = await server.process.says(/http:\S+sign-in\S+/);
  await page.goto(link);
  await expect(page.getByRole("main")).toContainText("quiet-garden.example");
});

onEachSquid(() => {
  test.beforeEach(async ({ operator, squidProgram }) => {
    await operator.run(`egresscope proxy init proxy --squid ${squidProgram}`);
    operator.admitOrigin();
    expect((await operator.run("proxy/squid -k parse")).stderr).not.toMatch(/WARNING|ERROR|FATAL/);
    operator.startSquid("proxy/squid");
    await operator.untilAccepting();
  });

  test("curl, git, pip, Python and Node use the proxy and trust it", async ({ egresscope, operator }) => {
    // Python 3.13 checks certificates this strictly by default.
    const python = (url: string) =>
      `python3 -c 'import ssl, urllib.request as r; c = ssl.create_default_context(); c.verify_flags |= ssl.VERIFY_X509_STRICT; r.urlopen("${url}", context=c)'`;
    const node = (code: string) => `'${process.execPath}' -e '${code}'`;
    const clients = {
      curl: (url: string) => `curl -sSf ${url}`,
      git: (url: string) => `git ls-remote ${url}`,
      // The index has no such package.
      pip: (url: string) =>
        `! python3 -m pip download --disable-pip-version-check --retries 0 --trusted-host ${CERTIFIED_HOST}:${operator.origin.httpPort} --index-url ${url} nothing`,
      python,
      "Node.fetch": (url: string) => node(`fetch("${url}").then((answer) => process.exit(answer.ok ? 0 : 1))`),
      "node@get+1=/": (url: string) => node(`require("${url.split(":")[0]}").get("${url}", (answer) => answer.resume())`),
    };
    const urls = [operator.https("/empty.git/"), operator.http("/empty.git/")];
    for (const [run, command] of Object.entries(clients)) await operator.asRun(run, urls.map(command).join("\n"));

    await expect(async () => {
      await egresscope.run(["ingest", "proxy/logs"]);
      const events: { run: string; url: string | null; status: number }[] = await egresscope.exported("events");
      expect(new Set(events.map(({ run, url, status }) => `${run} ${url?.split(":")[0]} ${status}`))).toEqual(
        new Set(Object.keys(clients).flatMap((run) => [`${run} https 200`, `${run} http 200`])),
      );
    }).toPass({ timeout: 30_000 });
  });

  test("it refuses loopback, and a run without its own password", async ({ operator }) => {
    // Squid puts an address into its certificate as if it were a name, which curl would not accept.
    const loopback = ["127.0.0.1", UNLISTED_HOST].flatMap((host) => [operator.http("/", host), operator.https("/", host)]);
    expect(await operator.asRun("a", loopback.map((url) => statusOf(url, "--insecure")).join("\n"))).toBe("403\n".repeat(4));

    const proxies = [`http://127.0.0.1:${operator.proxyPort}`, '"$(echo $https_proxy | sed s,//a:,//b:,)"'];
    const asOthers = proxies.flatMap((proxy) =>
      [operator.http("/"), operator.https("/")].map((url) => statusOf(url, `-x ${proxy}`)),
    );
    expect(await operator.asRun("a", asOthers.join("\n"))).toBe("407\n".repeat(4));
    expect(operator.origin.received).toEqual([]);
  });

  test("the manual's command loads a policy, which cannot open loopback", async ({ egresscope, operator }) => {
    await egresscope.run(["policy", "adopt", egresscope.write("policy.yaml", "default:\n  read: anywhere\n")]);
    await operator.run(blockWith("docs/proxy.md", "policy.new"));
    await operator.untilAccepting(2);
    const requests = [
      statusOf(operator.https("/read")),
      statusOf(operator.https("/write"), "-X PUT"),
      statusOf(operator.https("/read", UNLISTED_HOST)),
    ];
    expect(await operator.asRun("a", requests.join("\n"))).toBe("200\n403\n403\n");
    expect(operator.origin.received).toEqual([`GET ${CERTIFIED_HOST}/read`]);
  });

  test("doctor names a run that rejects the CA", async ({ egresscope, operator }) => {
    await operator.asRun("trusting", `curl -sSf ${operator.https("/")}`);
    await operator.asRun("wary", `! curl -s --cacert ${operator.origin.certificateFile} ${operator.https("/")}`);
    await expect.poll(() => operator.read("proxy/logs/egress.log")).toContain("user=wary");
    await operator.run("proxy/squid -k rotate");
    await expect.poll(() => operator.read("proxy/logs/egress.log.0")).toContain("user=wary");
    await egresscope.run(["ingest", "proxy/logs"]);
    const { stdout } = await egresscope.run(["doctor"]);
    expect(stdout).toContain("Are URLs visible? Yes.");
    expect(stdout).toContain("Do clients trust the proxy's CA? No. Clients rejected it in 1 handshake");
    expect(stdout).toContain(`By wary, on the way to ${CERTIFIED_HOST}.`);
    expect(stdout).toContain(blockWith("README.md", "proxy env"));
  });
});

test("the folder keeps its secrets private, and setting it up again loses nothing", async ({ egresscope, operator }) => {
  await operator.run("umask 0; egresscope proxy init proxy");
  const modeOf = (name: string) => (statSync(egresscope.path(`proxy/${name}`)).mode & 0o777).toString(8);
  expect([".", "ca.key", "secret", "certificates", "logs", "squid.conf"].map(modeOf).join(" ")).toBe("755 600 600 700 750 644");
  expect(operator.read("proxy/sandbox/ca.pem")).not.toContain("PRIVATE KEY");
  expect(operator.read("proxy/squid.conf")).toContain(`\nhttp_port 127.0.0.1:${operator.proxyPort} `);

  for (const name of ["local.conf", "policy.conf", "squid.conf"]) egresscope.append(`proxy/${name}`, "# mine\n");
  const kept = () =>
    ["ca.key", "sandbox/ca.pem", "secret", "local.conf", "policy.conf"].map((name) => operator.read(`proxy/${name}`));
  const before = kept();
  await egresscope.run(["proxy", "init", "proxy", "--squid", INSTALLED]);
  expect(kept()).toEqual(before);
  expect(operator.read("proxy/squid.conf.old")).toContain("# mine");

  const options = ["--format", "json", "--host", "gateway", "--files", "/proxy"];
  expect(await egresscope.json(["proxy", "env", "proxy", "a@b", ...options])).toMatchObject({
    https_proxy: expect.stringMatching(`^http://a%40b:[0-9a-f]{64}@gateway:${operator.proxyPort}$`),
    SSL_CERT_FILE: "/proxy/ca.pem",
    no_proxy: "",
  });
});

test("a Squid without OpenSSL gets the name of the package to install, and no folder", async ({ egresscope, operator }) => {
  const plain = process.env.EGRESSCOPE_PLAIN_SQUID ?? "";
  test.skip(!plain, "EGRESSCOPE_PLAIN_SQUID is not set");
  const { code, stderr } = await egresscope.attempt(["proxy", "init", "proxy", "--squid", plain]);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining("apt install squid-openssl") });
  await operator.run("test ! -e proxy");
});
