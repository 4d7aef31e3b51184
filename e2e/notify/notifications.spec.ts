import { createHmac } from "node:crypto";
import { DAY_MS, HOUR_MS, messageBoard, START_MS, squidLog } from "../support/squid-log";
import { expect, test } from "../support/test";
import { WEBHOOK_SECRET, webhookReceiver } from "./webhook-receiver";

const liveBoard = () => squidLog(messageBoard({ startMs: Date.now() - HOUR_MS }));

test("old history sends one summary, and a live alert then arrives signed and defanged", async ({ egresscope }) => {
  const receiver = await webhookReceiver();
  egresscope.configure({ notifications: { dashboard_url: "https://egress.example", webhooks: [receiver.json, receiver.slack] } });
  const old = Array.from({ length: 8 }, (_, day) =>
    messageBoard({ host: `board-${day}.example`, startMs: START_MS + day * DAY_MS }),
  );
  await egresscope.run(["ingest", egresscope.write("old.log", squidLog(old.flat()))]);
  await egresscope.run(["ingest", "old.log"]);
  const bodies = (path: string) =>
    receiver.messages.filter((message) => message.path === path).map(({ body }) => JSON.parse(body));
  expect(bodies("/json")).toMatchObject([{ type: "alerts.summary", data: { count: 8 } }]);
  expect(bodies("/slack")).toMatchObject([{ text: "8 alerts to review" }]);

  await egresscope.serve([egresscope.write("live.log", "")]);
  egresscope.append("live.log", liveBoard());
  await expect.poll(() => receiver.messages.length).toBeGreaterThanOrEqual(4);

  const [{ id }] = await egresscope.exported("alerts", "--domain", "quiet-garden.example");
  expect(bodies("/json")[1]).toMatchObject({
    type: "alert.new",
    link: `https://egress.example/alerts/${id}`,
    data: { alert: { id } },
  });
  expect(bodies("/slack")[1].text).toMatch(/^New \w+ alert: quiet-garden\[\.\]example$/);
  for (const { path, headers, body } of receiver.messages) {
    expect(body).not.toMatch(/wiki\.cgi|http:/);
    if (path !== "/json") continue;
    const signed = `${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`;
    expect(headers["webhook-signature"]).toBe(`v1,${createHmac("sha256", WEBHOOK_SECRET).update(signed).digest("base64")}`);
  }
  receiver.close();
});

test("a receiver's downtime and a killed server lose nothing, and the inbox says what waits", async ({ page, egresscope }) => {
  const receiver = await webhookReceiver();
  receiver.status = 503;
  egresscope.configure({ notifications: { webhooks: [receiver.json] } });
  const { stderr } = await egresscope.run(["ingest", egresscope.write("access.log", liveBoard())]);
  expect(stderr).toContain("HTTP 503");
  expect(await egresscope.attempt(["notify", "send"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("1 message waiting"),
  });

  expect((await egresscope.run(["notify", "list"])).stdout).toMatch(
    /^1\tpager\t\S+\tNot delivered after \d+ attempts?: HTTP 503/,
  );
  await egresscope.run(["notify", "cancel", "1"]);
  expect((await egresscope.run(["notify", "list"])).stdout).toBe("");
  expect((await egresscope.attempt(["notify", "retry", "1"])).stderr).toContain("1 message waiting");

  const first = await egresscope.serve();
  await page.goto(`${first.url}/alerts`);
  await expect(page.getByText("1 notification not yet delivered to pager.")).toBeVisible();
  await first.process.kill();

  receiver.status = 200;
  await egresscope.serve();
  // A kill in mid-attempt leaves the message leased for a minute.
  await expect
    .poll(() => receiver.messages.map(({ body }) => JSON.parse(body).type), { timeout: 120_000 })
    .toEqual(["alert.new"]);
  receiver.close();
});

test("notify test says whether each receiver takes a message", async ({ egresscope }) => {
  const receiver = await webhookReceiver();
  egresscope.configure({
    notifications: { webhooks: [receiver.json, { name: "unset", format: "slack", url_env: "NO_SUCH_VARIABLE" }] },
  });
  expect(await egresscope.attempt(["notify", "test"])).toMatchObject({
    code: 1,
    stderr: "pager: delivered\nunset: the environment variable NO_SUCH_VARIABLE is not set\n",
  });
  receiver.close();
});
