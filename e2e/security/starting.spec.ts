import { readdirSync, readFileSync, statSync } from "node:fs";
import { healthAt, send } from "../support/http";
import { expect, test } from "../support/test";

test("on any address but loopback, it does not start without authentication", async ({ egresscope }) => {
  // No machine has this address, so not even a broken rule could open a port.
  const { code, stderr } = await egresscope.attempt(["serve", "--host", "192.0.2.1", "--port", "0"]);
  expect(code).toBe(1);
  expect(stderr).toContain("Serving on 192.0.2.1 needs authentication");
  expect(stderr).toContain("egresscope token create");
  const open = await egresscope.attempt(["serve", "--host", "192.0.2.1", "--port", "0", "--auth", "none"]);
  expect(open).toMatchObject({ code: 2, stderr: expect.stringContaining("--auth none is for loopback only") });
});

test("a token is shown once, listed without its secret, and dead as soon as it is revoked", async ({ egresscope }) => {
  const token = (await egresscope.run(["token", "create", "monitor", "--days", "30"])).stdout.trim();
  expect(token).toMatch(/^egs_[\w-]{43}$/);
  expect(readFileSync(egresscope.db).includes(token)).toBe(false);
  expect((await egresscope.run(["token", "list"])).stdout).toMatch(/^monitor +viewer +created [\d-]+ +expires [\d-]+\n$/);
  expect(await egresscope.attempt(["token", "create", "monitor"])).toMatchObject({ code: 1, stdout: "" });
  expect((await egresscope.attempt(["token", "create", "other", "--role", "admin"])).code).toBe(2);

  egresscope.configure({ server: { auth: "tokens" } });
  const { url } = await egresscope.serve();
  const health = async () => (await send(`${url}/api/health`, { authorization: `Bearer ${token}` })).status;
  expect(await health()).toBe(200);
  await egresscope.run(["token", "revoke", "monitor"]);
  expect(await health()).toBe(401);
  expect((await egresscope.attempt(["token", "revoke", "monitor"])).code).toBe(1);
});

test("the database and all files beside it are their owner's alone", async ({ egresscope }) => {
  const { url } = await egresscope.serve();
  await expect.poll(async () => (await healthAt(url)).workers).toMatchObject([{ state: "following" }]);
  await egresscope.run(["backup"]);
  const names = readdirSync(egresscope.folder);
  expect(names).toEqual(expect.arrayContaining(["egresscope.db", "egresscope.db-wal"]));
  expect(names.filter((name) => statSync(egresscope.path(name)).mode & 0o077)).toEqual([]);
});

test("an oversized request is refused before its body is sent, and the server goes on", async ({ egresscope }) => {
  const { url } = await egresscope.serve();
  expect(await send(`${url}/alerts`, { "content-length": 10_000_000_000 }, "")).toMatchObject({
    status: 413,
    body: "The request is larger than the limit of 4 MiB.\n",
  });
  expect((await send(`${url}/alerts`, { "transfer-encoding": "chunked" }, "x")).status).toBe(411);
  expect((await send(`${url}/alerts?q=${"x".repeat(20_000)}`)).status).toBe(431);
  expect((await send(`${url}/api/health`)).status).toBe(200);
});

test("a port that is taken, a missing log and standard input are each refused with their cause", async ({ egresscope }) => {
  const { port } = new URL((await egresscope.serve()).url);
  for (const [args, code, message] of [
    [["--port", port], 1, `Port ${port} is in use`],
    [["--port", "http"], 2, "Expected a number from 0 to 65535"],
    [["--port", "0", "missing.log"], 1, "missing.log: there is no such file or folder"],
    [["--port", "0", "-"], 2, "cannot read standard input"],
  ] as const) {
    expect(await egresscope.attempt(["serve", ...args])).toMatchObject({ code, stderr: expect.stringContaining(message) });
  }
});
