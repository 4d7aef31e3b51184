import { expect, test } from "vitest";
import { exposureOf } from "./exposure";
import { serverSettingsSchema } from "./settings";

const exposure = (host, settings, start = {}) => exposureOf({ host, ...start }, serverSettingsSchema.parse(settings));
const authOf = (host, settings, hasTokens) => exposure(host, settings, { hasTokens }).auth;

test.each(["127.0.0.1", "::1", "localhost"])("%s needs sign-in and gets a link, but for the demo and --auth none", (host) => {
  expect(exposure(host, {})).toMatchObject({ auth: "tokens", hasLink: true });
  expect([exposure(host, {}, { auth: "demo" }).auth, exposure(host, {}, { auth: "none" }).auth]).toEqual(["none", "none"]);
});

test.each([
  ["0.0.0.0", {}],
  ["127.0.0.1", { public_url: "https://egress.example" }],
  ["127.0.0.1", { auth: "tokens" }],
])("%s with %j is never open, and prints no link", (host, settings) => {
  expect(() => exposure(host, settings, { auth: "none", hasTokens: true })).toThrow("--auth none");
  expect(exposure(host, settings, { auth: "demo", hasTokens: true })).toMatchObject({ auth: "tokens", hasLink: false });
});

test.each(["127.0.0.1", "::1", "127.0.0.0/8", "127.0.0.5", "0.0.0.0/0"])("a proxy at %s must know a secret", (address) => {
  const settings = { auth: "proxy", trusted_proxies: [address] };
  expect(() => exposure("127.0.0.1", settings)).toThrow("EGRESSCOPE_PROXY_SECRET");
  expect(exposure("127.0.0.1", settings, { hasProxySecret: true }).auth).toBe("proxy");
});

test.each(["0.0.0.0", "::", "192.0.2.1", "egress.example"])("%s needs a token or a trusted proxy", (host) => {
  expect(() => authOf(host, {}, false)).toThrow(`Serving on ${host} needs authentication`);
  expect(authOf(host, {}, true)).toBe("tokens");
  expect(authOf(host, { auth: "proxy", trusted_proxies: ["192.0.2.9"] }, false)).toBe("proxy");
});

test("a public address turns sign-in on at loopback too", () => {
  const settings = { public_url: "https://egress.example" };
  expect(() => authOf("127.0.0.1", settings, false)).toThrow("Serving on https://egress.example needs authentication");
  expect(authOf("127.0.0.1", settings, true)).toBe("tokens");
});

test("a server that nobody could sign in to does not start", () => {
  expect(() => authOf("127.0.0.1", { auth: "tokens" }, false)).toThrow("no valid access token");
});

test.each([
  [{ auth: "none" }, "auth"],
  [{ auth: "proxy" }, "trusted_proxies"],
  [{ trusted_proxies: ["proxy.example"] }, "trusted_proxies"],
  [{ public_url: "https://example.org/egress" }, "public_url"],
  [{ public_url: "egress" }, "public_url"],
])("%j is refused by its key", (settings, key) => {
  expect(serverSettingsSchema.safeParse(settings).error?.issues[0]?.path[0]).toBe(key);
});
