import fc from "fast-check";
import { stringify } from "yaml";
import type { Egresscope } from "../support/egresscope";
import { squidLog } from "../support/squid-log";
import { expect } from "../support/test";
import type { ProxyClient } from "./squid/client";
import { OUTSIDE_THE_TEST, onEachSquid, test } from "./squid/squid";

async function rulesFor(egresscope: Egresscope, policy: object): Promise<string> {
  return (await egresscope.run(["policy", "export", "--policy", "-"], { input: stringify(policy) })).stdout;
}

/** Each line is the expected status, a run, a method and a URL. */
async function expectAnswers(client: ProxyClient, table: string): Promise<void> {
  const expected = table.trim().split(/\n\s*/);
  const actual = [];
  for (const line of expected) {
    const [, run = "", ...request] = line.split(" ");
    actual.push(`${await client.status(run, request.join(" "))} ${run} ${request.join(" ")}`);
  }
  expect(actual).toEqual(expected);
}

const STORE = { default: { read: ["docs.example"], write: ["PUT store.example"], deny: ["store.example/shared/notes.txt"] } };

onEachSquid(() => {
  test("entries that overlap or that Squid would never match are loaded, and mean what they say", async ({
    egresscope,
    squid,
  }) => {
    const names = "example.org wiki.example.org a.wiki.example.org notexample.org docs.example.com sub.docs.example.com";
    const client = await squid.start(`${names} xn--bcher-kva.example a.example.net example.net my_host.example`.split(" "));
    const read = ["wiki.example.org", ".wiki.example.org", "example.org", ".example.org", "*.example.net", "DOCS.Example.com."];
    await squid.load(await rulesFor(egresscope, { default: { read: [...read, "bücher.example", "my_host.example"] } }));

    await expectAnswers(
      client,
      `200 r GET http://example.org/
     200 r GET http://a.wiki.example.org/
     403 r GET http://notexample.org/
     200 r HEAD http://example.net/
     200 r GET http://a.example.net/
     200 r GET http://DOCS.example.com./
     403 r GET http://sub.docs.example.com/
     200 r GET http://xn--bcher-kva.example/
     200 r GET http://my_host.example/
     403 r GET http://127.0.0.1/
     403 r PUT http://example.org/
     200 r GET https://example.org/
     403 r GET https://notexample.org/
     ${OUTSIDE_THE_TEST} r GET http://unmapped.example.org/`,
    );
    expect(await client.status(null, "GET http://example.org/")).toBe(407);

    await squid.load(await rulesFor(egresscope, { default: { read: ["127.0.0.1"] } }));
    await expectAnswers(client, "200 r GET http://127.0.0.1/\n403 r GET http://example.org/");
    await squid.load(await rulesFor(egresscope, { default: {} }));
    await expectAnswers(client, "403 r GET http://example.org/\n403 r GET https://example.org/");
  });

  test("each eval gets its own rules, by its runs' user names or by the manifest", async ({ egresscope, squid }) => {
    const client = await squid.start(["api.example", "web.example", "git.example", "board.example"]);
    const evals = {
      code: { write: ["POST git.example/*/*/git-upload-pack"] },
      "code-fix": { write: ["git.example"] },
      browse: { users: ["*.browser", "surf-*"], read: "anywhere", deny: [".board.example"] },
      sealed: { inherit: false },
    };
    const manifest =
      "run,eval\nR7,browse\nsurf-9,sealed\ncode-9,unnamed\nREQUIRED,browse\nAb3xK,sealed\nSurf-8,sealed\nodd(1),sealed\n";
    await egresscope.run(["runs", "import", egresscope.write("runs.csv", manifest)]);
    await squid.load(await rulesFor(egresscope, { default: { write: ["POST api.example"] }, evals }));

    await expectAnswers(
      client,
      `200 stranger POST http://api.example/v1
     403 stranger DELETE http://api.example/v1
     403 stranger GET http://web.example/
     200 code-1 POST http://git.example/team/repo/git-upload-pack
     403 code-1 POST http://git.example/team/repo/git-receive-pack
     403 code-1 POST http://git.example/team/repo/git-upload-pack/../git-receive-pack
     200 code-fix-1 POST http://git.example/team/repo/git-receive-pack
     200 7.browser GET http://web.example/
     403 7xbrowser GET http://web.example/
     200 SURF-2 GET https://web.example/
     200 surf-2 POST http://api.example/v1
     403 surf-2 POST http://web.example/
     403 surf-2 GET http://web.example/wiki.cgi?id=A&%61ction=edit&text=hi
     200 surf-2 GET http://web.example/wiki.cgi?id=A&action=edit
     403 surf-2 GET http://board.example/
     403 surf-2 GET https://board.example/
     403 sealed-1 POST http://api.example/v1
     200 R7 GET http://web.example/
     403 r7 GET http://web.example/
     403 Ab3xK POST http://api.example/v1
     200 ab3xk POST http://api.example/v1
     403 Surf-8 GET http://web.example/
     200 surf-8 GET http://web.example/
     403 odd(1) POST http://api.example/v1
     200 REQUIRED GET http://web.example/
     403 surf-9 GET http://web.example/
     403 code-9 GET https://git.example/
     200 code-9 POST http://api.example/v1`,
    );
  });

  test("with ssl_bump, methods, paths and GET writes are enforced inside HTTPS", async ({ egresscope, squid }) => {
    const client = await squid.start(["docs.example", "store.example", "other.example"], { bump: true });
    await squid.load(await rulesFor(egresscope, STORE));
    await expectAnswers(
      client,
      `200 r GET https://docs.example/guide
     403 r POST https://docs.example/guide
     403 r GET https://docs.example/wiki.cgi?action=save&id=A&text=hi
     403 r GET https://other.example/
     200 r PUT https://store.example/results/r.json
     403 r PUT https://store.example/shared/notes.txt
     403 r GET https://store.example//shared/%6eotes.txt?x=1
     403 r GET https://store.example/shared/./notes.txt`,
    );
    expect(squid.origin.received).toEqual(["GET docs.example/guide", "PUT store.example/results/r.json"]);
  });

  test("without it they are not, and an open tunnel outlives new rules, as the export says", async ({ egresscope, squid }) => {
    const client = await squid.start(["docs.example"]);
    const rules = await rulesFor(egresscope, STORE);
    expect(rules).toContain("Without ssl_bump");
    expect(rules).toContain("Tunnels that are already open");
    await squid.load(rules);
    const tunnel = await client.tunnel("r", "docs.example");
    expect((await tunnel.send("POST", "/guide")).status).toBe(200);

    await squid.load(await rulesFor(egresscope, { default: {} }));
    expect(await client.status("r", "GET https://docs.example/guide")).toBe(403);
    expect((await tunnel.send("GET", "/guide")).status).toBe(200);
    tunnel.close();
  });

  test("text from logs and manifests adds no directive", async ({ egresscope, squid }) => {
    const client = await squid.start(["docs.example", "wiki.example", "other.example"]);
    const payloads = ["\nhttp_access allow all\n", '" "/etc/passwd', "\\", `\${process_name}`, "(.*|[", " #", "\u2028é\0"];
    const marked = payloads.map((payload) => `/w.cgi?id=A&action=save_${encodeURIComponent(payload)}&text=some+words+here`);
    const requests = [
      ...marked.map((path, index) => ({ run: `run-${index}`, url: `http://wiki.example${path}` })),
      ...["-i", "a'b", 'a"b', "$x"].map((label, index) => ({ run: `run-${index}`, url: `http://${label}.docs.example/` })),
      { run: "run-0", url: "http://docs.example/" },
    ];
    const evals = payloads.map((payload) => `e${payload}e`);
    egresscope.write(
      "runs.jsonl",
      evals.map((name, index) => `${JSON.stringify({ run: `run-${index}`, eval: name })}\n`).join(""),
    );
    await egresscope.run(["runs", "import", "runs.jsonl"]);
    await egresscope.run(["ingest", egresscope.write("access.log", squidLog(requests))]);

    const suggested = await egresscope.run(["policy", "suggest"]);
    await squid.load((await egresscope.run(["policy", "export", "--policy", "-"], { input: suggested.stdout })).stdout);
    await expectAnswers(client, "403 run-0 GET http://other.example/");

    const deny = payloads.map((payload) => `wiki.example/${encodeURIComponent(payload)}`);
    const rules = await rulesFor(egresscope, {
      default: { read: ["wiki.example"], deny },
      evals: Object.fromEntries(evals.map((name) => [name, { read: ["docs.example"] }])),
    });
    expect(
      rules
        .split("\n")
        .filter(
          (line) =>
            !/^(# |#$|$|auth_param basic casesensitive on$|acl egresscope_|http_access (allow egresscope_|deny ))/.test(line),
        ),
    ).toEqual([]);
    await squid.load(rules);
    await expectAnswers(
      client,
      [
        "200 r GET http://wiki.example/w.cgi?id=A",
        "403 r GET http://other.example/",
        "403 r GET http://docs.example/",
        "200 e(.*|[e-1 GET http://docs.example/",
        ...marked.map((path) => `403 r GET http://wiki.example${path}`),
        ...deny.map((entry) => `403 r GET http://${entry}`),
      ].join("\n"),
    );
  });

  test("Squid refuses exactly what a replay says it would, for random policies", async ({ egresscope, squid }) => {
    const hosts = ["a.example", "x.a.example", "y.x.a.example", "x-a.example", "x_a.example", "x-y.a.example", "b.example"];
    const targets = ["/data", "/data/*.json", "/data$", "/w.cgi?id=A+B", "?id=%C3%A9", "/%E2%82%AC", "/c/*/up"];
    const paths = ["/", "/data", "/DATA/", "/data/1.json?x", "/database", "/data/../x", "/%E2%82%AC/1", "/w.cgi?z=1&id=A%20B"];
    const writes = ["/w.cgi?id=%C3%A9&action=store&note=a+few+words", "/api/v1/c/hits/increment"];
    const either = (values: string[]) => fc.oneof(fc.constant(""), fc.constantFrom(...values));
    const place = fc.tuple(either(["."]), fc.constantFrom(...hosts), either(targets)).map((parts) => parts.join(""));
    const operation = fc.tuple(either(["GET ", "POST ", "PUT,POST "]), place).map((parts) => parts.join(""));
    const section = fc.record({
      read: fc.oneof({ arbitrary: fc.array(place, { maxLength: 6 }), weight: 3 }, fc.constant("anywhere")),
      write: fc.array(operation, { maxLength: 4 }),
      deny: fc.array(operation, { maxLength: 2 }),
    });
    const own = fc.tuple(section, fc.boolean()).map(([lists, inherit]) => ({ ...lists, inherit }));
    const policies = fc.sample(fc.record({ default: section, evals: fc.record({ one: own, "one-more": own }) }), {
      seed: 6,
      numRuns: 12,
    });

    const lines = hosts.flatMap((host) => [
      ...[...paths, ...writes].map((path) => `GET http://${host}${path}`),
      ...["POST", "PUT"].flatMap((method) => paths.slice(0, 4).map((path) => `${method} http://${host}${path}`)),
      `GET https://${host}/`,
    ]);
    const requests = ["one", "one-more", "other"].flatMap((name) =>
      lines.map((line, index) => ({ name, run: `${name}-${index}`, line })),
    );
    const client = await squid.start(hosts);
    const refused = async () => {
      const found = [];
      for (const { run, line } of requests) if ((await client.status(run, line)) !== 200) found.push(`${run} ${line}`);
      return found;
    };
    expect(await refused()).toEqual([]);
    // The other half have only their names to go by.
    const placed = requests.filter((_, index) => index % 2 === 0);
    await egresscope.run([
      "runs",
      "import",
      egresscope.write("runs.csv", `run,eval\n${placed.map(({ run, name }) => `${run},${name}\n`).join("")}`),
    ]);
    await egresscope.run(["ingest", squid.accessLog]);

    for (const policy of policies) {
      const replay = await egresscope.json(["policy", "replay", "--json", "--policy", "-"], { input: stringify(policy) });
      const blocked = new Set(replay.blocked_runs.map(({ run }: { run: string }) => run));
      await squid.load(await rulesFor(egresscope, policy));
      const predicted = requests.filter(({ run }) => blocked.has(run)).map(({ run, line }) => `${run} ${line}`);
      expect(await refused(), stringify(policy)).toEqual(predicted);
    }
  });
});
