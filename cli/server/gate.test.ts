import { afterEach, describe, expect, test, vi } from "vitest";
import { MAX_FAILURES } from "../../lib/auth/failure-limiter";
import { IDENTITY_HEADER, LOCAL_OPERATOR, sealIdentity } from "../../lib/auth/identity";
import { HOUR_MS } from "../../lib/time/periods";
import { revokeToken } from "../../usecases/auth/tokens";
import { LINK_TOKEN, testGate } from "./testing/gate";

const TOKENS = { auth: "tokens" };
const bearer = (token) => ({ authorization: `Bearer ${token}` });
const cookieFrom = (response) => ({ cookie: `theme=dark; ${response.headers["set-cookie"][0].split(";")[0]}` });

afterEach(() => void vi.useRealTimers());

describe("without sign-in", () => {
  test("a local request is the operator's, and a foreign Host is refused", async () => {
    const gate = await testGate({}, { auth: "none" });
    expect(await gate.who()).toEqual(LOCAL_OPERATOR);
    expect(await gate.who({ host: "rebound.example" })).toBe(403);
  });

  test("every response has a policy with a nonce of its own", async () => {
    const gate = await testGate({}, { auth: "none" });
    const responses = [await gate.send("/"), await gate.send("/", { host: "rebound.example" })];
    const policies = responses.map(({ headers }) => headers["content-security-policy"]);
    for (const policy of policies)
      expect(policy).toMatch(/^default-src 'none'; script-src 'nonce-[\w+/=]{24}' 'strict-dynamic';/);
    expect(policies[0]).not.toBe(policies[1]);
  });

  test("a failure's cause goes to the log, not to the client", async () => {
    const gate = await testGate({}, { auth: "none" });
    expect(await gate.send("/broken")).toMatchObject({ status: 500, body: expect.not.stringContaining("secret") });
    expect(gate.log).toEqual(["GET /broken failed: a secret cause"]);
  });
});

describe("on loopback, by default", () => {
  const openLink = (gate, token = LINK_TOKEN) => gate.send(`/sign-in?token=${token}`);

  test("the link signs in any number of browsers, with a cookie that plain HTTP keeps, and stores nothing", async () => {
    const gate = await testGate();
    const before = gate.db.$client.serialize();
    expect(await gate.who()).toBe(401);
    const [first, second] = [await openLink(gate), await openLink(gate)];
    expect([first.status, first.headers.location]).toEqual([303, "/"]);
    expect(first.headers["set-cookie"][0]).toMatch(/^egresscope-\d+=[\w-]{43}; Path=\/; Max-Age=43200; HttpOnly; SameSite=Lax$/);
    expect(await gate.who(cookieFrom(first))).toEqual({ ...LOCAL_OPERATOR, canSignOut: true });
    expect(gate.db.$client.serialize().equals(before)).toBe(true);

    await gate.send("/sign-out", cookieFrom(first), "");
    expect(await gate.who(cookieFrom(first))).toBe(401);
    expect(await gate.who(cookieFrom(second))).toMatchObject({ role: "reviewer" });
    vi.setSystemTime(Date.now() + 12 * HOUR_MS);
    expect(await gate.who(cookieFrom(second))).toBe(401);
  });

  test("wrong links do not lock out the right one", async () => {
    const gate = await testGate();
    for (let count = 0; count <= MAX_FAILURES; count++)
      expect((await openLink(gate, "old")).headers["set-cookie"]).toBeUndefined();
    expect((await openLink(gate)).status).toBe(303);
  });

  test("a script may send the link's token or a stored one, but a stored one is not taken from an address", async () => {
    const gate = await testGate();
    const token = gate.token("auditor", "viewer");
    expect(await gate.who(bearer(LINK_TOKEN))).toEqual(LOCAL_OPERATOR);
    expect(await gate.who(bearer(token))).toMatchObject({ role: "viewer" });
    expect((await openLink(gate, token)).status).toBe(401);
  });
});

describe("with tokens", () => {
  test("a bearer token gives its name and role, until it expires or is revoked", async () => {
    const gate = await testGate(TOKENS);
    const token = gate.token("on-call", "reviewer");
    expect(await gate.who(bearer(token))).toEqual({ name: "on-call", role: "reviewer", named: true });
    expect(await gate.who(bearer(gate.token("old", "reviewer", Date.now() - 1)))).toBe(401);
    revokeToken(gate, "on-call");
    expect(await gate.who(bearer(token))).toBe(401);
  });

  test("a viewer reads, and only a reviewer posts", async () => {
    const gate = await testGate(TOKENS);
    const viewer = bearer(gate.token("auditor", "viewer"));
    expect((await gate.send("/", viewer)).status).toBe(200);
    expect((await gate.send("/", viewer, "x")).status).toBe(403);
    expect((await gate.send("/", bearer(gate.token("on-call", "reviewer")), "x")).status).toBe(200);
  });

  test("a client cannot name itself", async () => {
    const gate = await testGate({ ...TOKENS, trusted_proxies: ["127.0.0.1"] });
    const forged = { [IDENTITY_HEADER]: sealIdentity(LOCAL_OPERATOR, "a-guess") };
    expect(await gate.who(forged)).toBe(401);
    expect(await gate.who({ ...forged, ...bearer(gate.token("auditor", "viewer")) })).toMatchObject({ role: "viewer" });
    expect(await gate.who({ "x-forwarded-user": "on-call" })).toBe(401);
  });

  test("a token is exchanged for a secure cookie, and neither is stored", async () => {
    const gate = await testGate({ ...TOKENS, public_url: "https://egress.example" });
    const token = gate.token("on-call", "reviewer");
    const response = await gate.signIn(token);
    const [, session] = /^__Host-egresscope=([\w-]{43}); Path=\/; Max-Age=43200; Secure; HttpOnly; SameSite=Lax$/.exec(
      response.headers["set-cookie"][0],
    );
    expect(await gate.who(cookieFrom(response))).toMatchObject({ name: "on-call", canSignOut: true });
    expect(await gate.who(bearer(session))).toBe(401);
    const stored = gate.db.$client.serialize();
    expect([stored.includes("on-call"), stored.includes(token), stored.includes(session)]).toEqual([true, false, false]);
  });

  test.each([
    ["signing out", (gate, cookie) => gate.send("/sign-out", cookie, "")],
    ["time", () => vi.setSystemTime(Date.now() + 12 * HOUR_MS)],
    [
      "revoking its token, even if the name is given out again",
      (gate) => {
        revokeToken(gate, "on-call");
        gate.token("on-call", "reviewer");
      },
    ],
  ])("a session is ended by %s", async (_, end) => {
    const gate = await testGate(TOKENS);
    const cookie = cookieFrom(await gate.signIn(gate.token("on-call", "reviewer")));
    await gate.send("/sign-out", cookie);
    expect(await gate.who(cookie)).toMatchObject({ name: "on-call" });
    await end(gate, cookie);
    expect(await gate.who(cookie)).toBe(401);
  });

  test.each([
    ["/alerts?state=new", "/alerts?state=new"],
    ["https://other.example/", "/"],
    ["//other.example/", "/"],
    ["/\\other.example", "/"],
    ["/\t/other.example", "/"],
  ])("signing in on the way to %j leads to %s", async (next, location) => {
    const gate = await testGate(TOKENS);
    const response = await gate.signIn(gate.token("on-call", "viewer"), `?${new URLSearchParams({ next })}`);
    expect([response.status, response.headers.location]).toEqual([303, location]);
  });

  test("failures by form and by bearer share one limit, which never locks a valid token out", async () => {
    const gate = await testGate({ ...TOKENS, trusted_proxies: ["127.0.0.1"] });
    const token = gate.token("on-call", "reviewer");
    const cookie = cookieFrom(await gate.signIn(token));
    for (let count = 0; count < MAX_FAILURES / 2; count++) {
      expect([(await gate.signIn("wrong")).status, await gate.who(bearer("wrong"))]).toEqual([401, 401]);
    }
    expect(await gate.signIn("wrong")).toMatchObject({ status: 429, headers: { "retry-after": expect.stringMatching(/^\d+$/) } });
    expect(gate.log.filter((line) => line.startsWith("Failed"))).toHaveLength(MAX_FAILURES);
    expect(await gate.who(bearer(token))).toMatchObject({ name: "on-call" });
    expect((await gate.signIn(token)).status).toBe(303);
    expect(await gate.who(cookie)).toMatchObject({ name: "on-call" });
    expect((await gate.signIn("wrong", "", { "x-forwarded-for": "192.0.2.7" })).status).toBe(401);
  });

  test("the form is refused when oversized or posted by another site", async () => {
    const gate = await testGate(TOKENS);
    expect((await gate.signIn("x".repeat(2000))).status).toBe(413);
    expect((await gate.signIn(gate.token("on-call", "viewer"), "", { origin: "https://other.example" })).status).toBe(403);
  });

  test("no token is asked for over plain HTTP on a network", async () => {
    const gate = await testGate({}, { listenHost: "192.0.2.1" });
    const host = "egress.example:3000";
    expect((await gate.send("/sign-in", { host })).body).toContain("Signing in needs HTTPS");
    expect((await gate.send("/sign-in", { host, "x-forwarded-proto": "https" })).body).toContain("<form");
  });
});

describe("behind a reverse proxy that signs people in", () => {
  const PROXY = { auth: "proxy", trusted_proxies: ["127.0.0.1"], reviewers: ["on-call"] };
  const user = (name) => ({ "x-forwarded-user": name });

  test("its header names the user, and the settings give the role", async () => {
    const gate = await testGate(PROXY);
    expect(await gate.who(user("on-call"))).toEqual({ name: "on-call", role: "reviewer", named: true });
    expect(await gate.who(user(Buffer.from("équipe").toString("latin1")))).toMatchObject({ name: "équipe", role: "viewer" });
  });

  test("a missing, empty or doubled header is nobody", async () => {
    const gate = await testGate(PROXY);
    expect([await gate.who(), await gate.who(user("")), await gate.who(user(["on-call", "auditor"]))]).toEqual([401, 401, 401]);
  });

  test("the header counts only from the proxy's address, whatever X-Forwarded-For claims", async () => {
    const gate = await testGate({ ...PROXY, trusted_proxies: ["192.0.2.9"] });
    expect(await gate.who({ ...user("on-call"), "x-forwarded-for": "192.0.2.9" })).toBe(401);
  });

  test("and only with the shared secret, where there is one", async () => {
    const gate = await testGate(PROXY, { proxySecret: "shared" });
    expect(await gate.who(user("on-call"))).toBe(401);
    expect(await gate.who({ ...user("on-call"), "x-proxy-secret": "guess" })).toBe(401);
    expect(await gate.who({ ...user("on-call"), "x-proxy-secret": "shared" })).toMatchObject({ name: "on-call" });
  });

  test("scripts can still use a bearer token", async () => {
    const gate = await testGate(PROXY);
    expect(await gate.who(bearer(gate.token("monitor", "viewer")))).toMatchObject({ name: "monitor" });
  });
});
