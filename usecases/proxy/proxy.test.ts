import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { temporaryFolder } from "../../db/testing/temporary-folder";
import { BLIND_SPOT_ADVICE } from "../../lib/coverage/blind-spots";
import { ENVIRONMENT_FORMATS, RUN_NAME } from "../../lib/proxy/environment";
import { SNIPPETS } from "../../lib/proxy/snippets";
import { squidConf } from "../../lib/proxy/squid-conf";
import { defaultSettings } from "../../lib/settings/settings";
import { runProgram } from "./installed-squid";
import { environmentOf, initProxy } from "./proxy-folder";

const blocksOf = (page) => [...readFileSync(page, "utf8").matchAll(/^```\w*\n(.*?)\n```$/gms)].map(([, text]) => text);

describe("snippets", () => {
  test("the manual offers the same texts as the pages", () => {
    const { startProxy, enterRun, logging, wholeQueries, passwords, checkRun, includePolicy, serveLogs, serveTranscripts } =
      SNIPPETS;
    expect(blocksOf("README.md")).toEqual(expect.arrayContaining([serveTranscripts, startProxy, enterRun, serveLogs]));
    expect(blocksOf("docs/proxy.md")).toEqual(
      expect.arrayContaining([startProxy, enterRun, logging, wholeQueries, passwords, checkRun, includePolicy]),
    );
    for (const { setting } of Object.values(BLIND_SPOT_ADVICE)) expect(Object.values(SNIPPETS)).toContain(setting);
  });

  test("lines for Squid are only on the page from which the service tests paste them", () => {
    const pages = ["README.md", ...readdirSync("docs").map((name) => `docs/${name}`)].filter((name) => name.endsWith(".md"));
    const directive = /^(logformat|access_log|acl|\w*http_access|http_port|ssl_bump|auth_param|strip_query_terms) /m;
    expect(pages.filter((page) => blocksOf(page).some((text) => directive.test(text)))).toEqual(["docs/proxy.md"]);
  });

  test("the one for the configuration file is valid", () => {
    expect(defaultSettings(parse(SNIPPETS.ownProxy)).network.proxies).toHaveLength(1);
  });
});

describe("a run's environment", () => {
  function proxyAt(host) {
    const folder = temporaryFolder();
    writeFileSync(join(folder, "squid.conf"), squidConf(folder, { host, port: 4000 }, "certgen"));
    writeFileSync(join(folder, "secret"), "s\n");
    return folder;
  }

  test.each([
    ["127.0.0.1", "127.0.0.1:4000"],
    ["0.0.0.0", "127.0.0.1:4000"],
    ["::", "[::1]:4000"],
    ["172.30.0.1", "172.30.0.1:4000"],
  ])("reaches a proxy on %s at %s", (host, authority) => {
    expect(new URL(environmentOf(proxyAt(host), "r", {}).https_proxy).host).toBe(authority);
  });

  test("comes through a shell unchanged", () => {
    const environment = environmentOf(proxyAt("::1"), "a@b", { files: "/it's/$HOME;" });
    const script = `${ENVIRONMENT_FORMATS.shell(environment)}\nenv`;
    expect(runProgram("sh", "-c", script).split("\n")).toEqual(
      expect.arrayContaining(ENVIRONMENT_FORMATS.docker(environment).split("\n")),
    );
  });

  test.each(["", "a b", "a:b", "a%20", "-", "é", "a\n", "x".repeat(101)])("is not for the name %j", (name) => {
    expect(name).not.toMatch(RUN_NAME);
  });

  test("needs a proxy", () => {
    expect(() => environmentOf(temporaryFolder(), "r", {})).toThrow(/holds no proxy. Run `egresscope proxy init/);
  });
});

describe("proxy init", () => {
  test("leaves someone else's configuration alone", () => {
    const folder = temporaryFolder();
    writeFileSync(join(folder, "squid.conf"), "http_port 127.0.0.1:3128 \n");
    expect(() => initProxy(folder, {})).toThrow(/squid.conf is not from `proxy init`/);
    expect(readdirSync(folder)).toEqual(["squid.conf"]);
  });

  test.each(["my proxy", "a\nhttp_access allow all", "a#b", "a*"])("refuses the folder %j", (name) => {
    expect(() => initProxy(join(temporaryFolder(), name), {})).toThrow(/cannot name a path/);
  });
});
