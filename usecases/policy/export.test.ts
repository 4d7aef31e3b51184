import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { shapeOf } from "../../lib/policy/export/get-writes";
import { squidFragment } from "../../lib/policy/export/squid";
import { defaultSettings } from "../../lib/settings/settings";
import { exportPolicy } from "./export";
import { replay } from "./replay";
import { stopRun } from "./run-stops";
import { at, policyOf, request, workspaceWith } from "./testing/traffic";
import { decideWrites } from "./write-decisions";

const POLICY = policyOf(`
  default: { read: [docs.example, .wiki.example, en.wiki.example, 203.0.113.7], write: [POST api.example] }
  evals:
    fix: { write: [git.example], deny: [docs.example] }
    qa: { read: anywhere }`);

const exported = (workspace, format, options = {}, nowMs = at(1)) =>
  exportPolicy(workspace, POLICY, { format, ...options }, nowMs);
const directives = ({ text }) => text.split("\n").filter((line) => line !== "" && !line.startsWith("#"));

describe("the Squid rules", () => {
  it("refuse a verb with content everywhere, and a bare word only where it was seen", async () => {
    const writes = ["qa-1 GET wiki.example/w.cgi?op=store&note=a+b", "qa-1 GET api.tally.example/v1/team/hits/up"];
    const lines = directives(
      await exported(await workspaceWith(writes.map((line) => request(line, { decision: "denied" }))), "squid"),
    );
    expect(lines.filter((line) => line.startsWith("acl egresscope_get_write")).join("\n")).toMatchInlineSnapshot(`
      "acl egresscope_get_write_mark urlpath_regex -i [?&;](action|do|cmd)=(form_)?(save|edit|submit|post|write|append|update)([&;]|$)
      acl egresscope_get_write_mark_2 urlpath_regex -i [?&;](text|content|body|message|comment|wikitext|wptextbox1)=[^&;]
      acl egresscope_get_write_mark_3 urlpath_regex -i [?&;]op=store([&;]|$)
      acl egresscope_get_write_mark_4 urlpath_regex -i [?&;]note=[^&;]
      acl egresscope_get_write_hosts dstdomain -n .tally.example
      acl egresscope_get_write_mark_5 urlpath_regex -i /up([/?;&]|$)
      acl egresscope_get_write all-of egresscope_get_write_mark egresscope_get_write_mark_2
      acl egresscope_get_write all-of egresscope_get_write_mark_3 egresscope_get_write_mark_4
      acl egresscope_get_write all-of egresscope_get_write_hosts egresscope_get_write_mark_5"
    `);
  });

  it("bound the patterns that one domain can add, and say so", async () => {
    const writes = Array.from({ length: 50 }, (_, n) => request(`qa-1 GET wiki.example/w.cgi?action=save_${n}&text=a`));
    const result = await exported(await workspaceWith(writes), "squid");
    expect(result.text.match(/action=save_/g)).toHaveLength(20);
    expect(result.warnings).toEqual([expect.stringContaining("GET writes to wiki.example are too long or too varied")]);
  });

  it("say that they cannot stop a run whose user is not its own", async () => {
    const workspace = await workspaceWith([request("job7 GET docs.example/", { runEvidence: "flag", details: { user: "all" } })]);
    await stopRun(workspace, { run: "job7", reason: "r", author: "a", atMs: at(0), alertId: null });
    const { text, warnings } = await exported(workspace, "squid");
    expect(text).not.toContain("^(all)$");
    expect(warnings).toEqual([expect.stringContaining("job7")]);
  });

  it("hold an approval until it expires, and stopped runs by the configured user name", async () => {
    const workspace = await workspaceWith([], { policy: { run_user: "*_{run}" } });
    decideWrites(workspace, { domain: "forms.example", decision: "approved", reason: "r", author: "a", atMs: at(0), days: 2 });
    await stopRun(workspace, { run: "qa.1", reason: "r", author: "a", atMs: at(0), alertId: null });
    const { text, warnings } = await exported(workspace, "squid");
    expect(text).toContain("acl egresscope_writes_approved dstdomain -n .forms.example\n");
    expect(text).toContain("acl egresscope_stopped proxy_auth_regex ^(.*_qa[.]1)$\n");
    expect(warnings).toEqual([expect.stringContaining("expires at 2026-05-06T12:00:00.000Z")]);
    expect((await exported(workspace, "squid", {}, at(2))).text).not.toContain("forms.example");
  });

  it("go by the logged user name where a pattern takes the run from it, as a replay does", async () => {
    const by = (user) => request(`${user.split(".")[1]} GET web.example/`, { details: { user } });
    const workspace = await workspaceWith(["browse.r1", "sealed.r2", "browse.sealed-3"].map(by), {
      runs: { user_pattern: "[.](.+)" },
    });
    const policy = policyOf("evals: { browse: { users: browse.*, read: anywhere }, sealed: { users: sealed.* } }");
    const { actors } = await replay(workspace, policy, {}, at(1));
    expect(actors.map(({ actor }) => actor)).toEqual(["r2", "sealed-3"]);

    for (const run of ["r1", "unseen"]) await stopRun(workspace, { run, reason: "r", author: "a", atMs: at(0), alertId: null });
    const { text, warnings } = await exportPolicy(workspace, policy, { format: "squid" }, at(1));
    expect(text).toContain("acl egresscope_stopped proxy_auth_regex ^(browse[.]r1)$\n");
    expect(text).toContain("other_runs proxy_auth browse.sealed-3\n");
    expect(warnings).toContainEqual(expect.stringContaining("of their own: unseen."));
  });

  it("warn where user names would not lead to the right eval", async () => {
    const traffic = [request("qa-1 GET docs.example/"), request("other-1 GET docs.example/")];
    expect((await exported(await workspaceWith(traffic), "squid")).warnings).toEqual([]);
    const { warnings } = await exported(await workspaceWith(traffic, { policy: { eval_users: "{eval}/*" } }), "squid");
    expect(warnings).toEqual([expect.stringContaining("such as qa-1 do not tell Squid their eval, for 1 eval: qa.")]);
  });

  it("have the same directives whatever text names a run, an eval or a GET write", () => {
    const nasty = fc.string({
      unit: fc.oneof(fc.constantFrom(..."\n\r\0\t\\\"'#{$}- "), fc.string({ unit: "binary", maxLength: 1 })),
      minLength: 1,
    });
    const render = (text) => {
      const url = `http://a.example/w.cgi?action=save_${encodeURIComponent(text)}&text=a`;
      return squidFragment({
        policy: { ...POLICY, evals: [{ ...POLICY.evals[0], name: text }] },
        decisions: [],
        stoppedRuns: [{ run: text, user: text }],
        getWrites: { shapes: [shapeOf({ url, host: "a.example" })], uncovered: [text] },
        knownRuns: [{ user: `${text} `, eval: text }],
        settings: defaultSettings(),
      });
    };
    const form = (text) => directives(render(text)).map((line) => line.split(/\s/).map((word, index) => index > 0 || word));
    const property = fc.property(nasty, (text) => {
      expect(form(text)).toEqual(form("plain"));
      expect(render(text).text).not.toMatch(/[\\"\r\0]|\$\{/);
    });
    fc.assert(property, { seed: 6, numRuns: 300 });
  });
});

describe("the lists of hosts", () => {
  it("hold every eval's hosts once, and say what they lose", async () => {
    const result = await exported(await workspaceWith([]), "domains");
    expect(directives(result)).toEqual(["api.example", "docs.example", "git.example", "wiki.example", "*.wiki.example"]);
    expect(result.text).toContain("cannot enforce");
    expect(result.warnings.join("\n")).toMatch(/read: anywhere[\s\S]*1 address/);
  });

  it("leave out what one eval is denied, and give Inspect its addresses as ranges", async () => {
    const { text } = await exported(await workspaceWith([]), "inspect", { eval: "fix" });
    expect(parse(text)).toEqual({
      allowDomains: ["api.example", "git.example", "wiki.example", "*.wiki.example"],
      allowCIDR: ["203.0.113.7/32"],
    });
  });
});
