import type { Page } from "@playwright/test";
import { expectAccessible } from "../support/axe";
import { confirmIncident } from "../support/decide";
import type { Egresscope } from "../support/egresscope";
import { send } from "../support/http";
import { messageBoard, squidLog } from "../support/squid-log";
import { expect, test } from "../support/test";

async function serveAlert(egresscope: Egresscope, server: object): Promise<string> {
  await egresscope.run(["ingest", egresscope.write("access.log", squidLog(messageBoard()))]);
  const [{ id }] = await egresscope.exported("alerts");
  egresscope.configure({ server });
  return `${(await egresscope.serve()).url}/alerts/${id}`;
}

async function signIn(page: Page, token: string): Promise<void> {
  await page.getByLabel("Access token").fill(token.trim());
  await page.getByRole("button", { name: "Sign in" }).click();
}

test("by default nobody gets in but by the printed link, which leads to a decision", async ({ egresscope, page }) => {
  await egresscope.run(["ingest", egresscope.write("access.log", squidLog(messageBoard()))]);
  const [, link = "", url = ""] = await egresscope.start(["serve", "--port", "0"]).says(/link: ((http:\S+)\/sign-in\S+)\s/);
  expect((await send(`${url}/api/export/alerts`)).status).toBe(401);
  await page.goto(url);
  await expect(page.getByRole("main")).toContainText("Open the link that egresscope serve printed");

  await page.goto(link);
  await expect(page).toHaveURL(`${url}/`);
  await page.locator('main a[href^="/alerts/"]').first().click();
  await confirmIncident(page, "Seen from the link.");
  expect(await egresscope.exported("alerts")).toMatchObject([{ state: "incident" }]);

  await page.getByRole("button", { name: "Sign out" }).click();
  await signIn(page, link);
  await expect(page).toHaveURL(`${url}/`);
});

test("a reviewer signs in on the way to an alert, decides under that name, and signs out", async ({ egresscope, page }) => {
  const { stdout: token } = await egresscope.run(["token", "create", "on-call", "--role", "reviewer"]);
  const alertUrl = await serveAlert(egresscope, { auth: "tokens" });
  await page.context().addCookies([{ name: "egresscope-name", value: "somebody-else", url: new URL(alertUrl).origin }]);

  await page.goto(alertUrl);
  await signIn(page, "egs_wrong");
  await expect(page.getByRole("alert")).toHaveText("That token is wrong, expired or revoked.");
  await expectAccessible(page);
  await signIn(page, token);
  await expect(page).toHaveURL(alertUrl);
  expect(await page.evaluate(() => document.cookie)).not.toMatch(/egresscope-\d+=/);

  await confirmIncident(page, "The runs share answers here.");
  await expect(page.getByRole("list", { name: "History" })).toContainText("on-call");

  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(page.getByLabel("Access token")).toBeVisible();
  await page.goto(alertUrl);
  await expect(page).toHaveURL(/\/sign-in\?/);
});

test("a viewer sees the alert, and nothing to decide with", async ({ egresscope, page }) => {
  const { stdout: token } = await egresscope.run(["token", "create", "auditor"]);
  await page.goto(await serveAlert(egresscope, { auth: "tokens" }));
  await signIn(page, token);
  await expect(page.getByRole("heading", { level: 1 })).toContainText("quiet-garden.example");
  await expect(page.getByText("Viewer, read-only")).toBeVisible();
  await expect(page.getByRole("button", { name: "False positive" })).toHaveCount(0);

  await egresscope.run(["token", "revoke", "auditor"]);
  await expect(page.getByText("You are signed out")).toBeVisible();
});

test("a trusted proxy's header names the author of a decision", async ({ egresscope, page }) => {
  egresscope.env.EGRESSCOPE_PROXY_SECRET = "shared-with-the-proxy";
  const alertUrl = await serveAlert(egresscope, {
    auth: "proxy",
    trusted_proxies: ["127.0.0.1"],
    reviewers: ["on-call@example.org"],
  });
  const user = { "x-forwarded-user": "on-call@example.org" };
  expect([(await send(alertUrl)).status, (await send(alertUrl, user)).status]).toEqual([401, 401]);
  await page.setExtraHTTPHeaders({ ...user, "x-proxy-secret": "shared-with-the-proxy" });
  await page.goto(alertUrl);
  await confirmIncident(page, "Seen through the proxy.");
  await expect(page.getByRole("list", { name: "History" })).toContainText("on-call@example.org");
});

test("markup that reached a page could run no script", async ({ egresscope, browser }) => {
  // The shared `page` fails a test on any violation of the policy, and this one wants a violation.
  const page = await browser.newPage();
  await page.goto((await egresscope.serve()).url);
  const violated = await page.evaluate(
    () =>
      new Promise((resolve) => {
        document.addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
        document.addEventListener("ran", () => resolve("the script ran"));
        document.body.insertAdjacentHTML("beforeend", `<img src="data:," onerror="document.dispatchEvent(new Event('ran'))">`);
      }),
  );
  expect(violated).toBe("script-src-attr");
  await page.close();
});
