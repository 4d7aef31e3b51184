import { renameSync } from "node:fs";
import { dirname } from "node:path";
import { healthAt } from "../support/http";
import { HOUR_MS, START_MS, squidLog } from "../support/squid-log";
import { expect, test } from "../support/test";

const visit = (host: string, hour: number) => squidLog([{ url: `http://${host}/`, timeMs: START_MS + hour * HOUR_MS }]);

/** The process id of the server's own worker, once that is at work. */
async function workerOf(url: string): Promise<number> {
  let id = "";
  await expect(async () => {
    const health = await healthAt(url);
    expect(health).toMatchObject({ code: 200, status: "ok", workers: [{ error: null }] });
    id = health.workers[0].id;
  }).toPass();
  return Number(id.split(":").at(-1));
}

test("a crashed worker is restarted, and goes on where it was", async ({ egresscope }) => {
  const server = await egresscope.serve([egresscope.write("access.log", visit("before.example", 0)), "--source", "edge proxy"]);
  const stored = async () => (await egresscope.exported("events")).map(({ host, source }) => `${host} by ${source}`);
  await expect.poll(stored).toEqual(["before.example by edge proxy"]);

  const crashed = await workerOf(server.url);
  process.kill(crashed, "SIGKILL");
  egresscope.append("access.log", visit("after.example", 1));
  await server.process.says(/The worker was killed by SIGKILL\. Restarting it in 1 s\./);
  await expect.poll(stored).toEqual(["before.example by edge proxy", "after.example by edge proxy"]);
  expect(await workerOf(server.url)).not.toBe(crashed);
});

test("a stalled worker shows in /api/health and on an open page, until it moves again", async ({ egresscope, page }) => {
  egresscope.configure({ server: { stalled_after_seconds: 10 } });
  const { url } = await egresscope.serve([egresscope.write("access.log", visit("docs.example", 0))]);
  const worker = await workerOf(url);
  const banner = page.getByRole("alert").filter({ hasText: "Ingest has stalled" });
  await page.goto(`${url}/destinations`);
  await expect(banner).toBeHidden();

  process.kill(worker, "SIGSTOP");
  await expect.poll(() => healthAt(url)).toMatchObject({ code: 503, status: "stalled", workers: [{ state: "stalled" }] });
  await expect(banner).toContainText(`:${worker} has been silent since`);

  process.kill(worker, "SIGCONT");
  await expect(banner).toBeHidden();
  expect(await workerOf(url)).toBe(worker);
});

test("rejected lines and a vanished folder show in /api/health and on the overview", async ({ egresscope, page }) => {
  const folder = dirname(egresscope.write("logs/access.log", `${visit("docs.example", 0)}not a record\n`));
  const { url } = await egresscope.serve([folder]);
  await expect.poll(() => healthAt(url)).toMatchObject({ code: 200, status: "degraded" });
  await page.goto(url);
  await expect(page.getByText(/1 of 2 records in .*access\.log was rejected/)).toBeVisible();

  renameSync(folder, `${folder}-moved`);
  await expect.poll(() => healthAt(url)).toMatchObject({ code: 503, status: "stalled", workers: [{ state: "waiting" }] });
  await page.reload();
  await expect(page.getByRole("alert").filter({ hasText: "Ingest has stalled" })).toContainText("no such file or folder");
});

test("a restarted worker keeps the settings that another command adopted", async ({ egresscope }) => {
  egresscope.configure({ detection: { learning_days: 3 } });
  const server = await egresscope.serve();
  const crashed = await workerOf(server.url);
  await egresscope.run(["reprocess", "--config", egresscope.write("other.yaml", "detection: { learning_days: 5 }")]);
  process.kill(crashed, "SIGKILL");
  await server.process.says(/Restarting it/);
  expect(await workerOf(server.url)).not.toBe(crashed);
  expect((await egresscope.run(["settings", "show"])).stdout).toMatch(/Version 2 of 2.*\ndetection:\n +learning_days: 5/);
});

test("a worker that cannot start is reported, and the pages stay up", async ({ egresscope }) => {
  egresscope.configure({});
  const server = await egresscope.serve();
  const worker = await workerOf(server.url);
  egresscope.configure({ misspelt: true });
  process.kill(worker, "SIGKILL");
  await server.process.says(/misspelt: unknown key[\s\S]*exited with code 1\. Restarting it in 2 s/);
  await expect
    .poll(() => healthAt(server.url))
    .toMatchObject({ code: 503, problems: [expect.stringContaining("It exited with code 1")] });

  egresscope.configure({});
  expect(await workerOf(server.url)).not.toBe(worker);
});

for (const signal of ["SIGTERM", "SIGINT", "SIGKILL"] as const) {
  test(`no worker outlives a server that gets ${signal}, and the next server is well`, async ({ egresscope }) => {
    const server = await egresscope.serve();
    await workerOf(server.url);
    server.process.child.kill(signal);
    // The worker shares the server's output, which stays open until both have gone.
    const { code, stderr } = await server.process.ended;
    expect(code).toBe(signal === "SIGKILL" ? null : 0);
    expect(stderr).not.toContain("Restarting");
    expect(await healthAt((await egresscope.serve()).url)).toMatchObject({ code: 200 });
  });
}
