import { test as base, expect } from "@playwright/test";
import { serveDemoCopy } from "./demo";
import { Egresscope, type Server } from "./egresscope";

interface TestFixtures {
  egresscope: Egresscope;
}

interface WorkerFixtures {
  /** One demo for all tests. A test that changes something calls `serveDemoCopy` for one of its own. */
  demo: Server;
}

export const test = base.extend<TestFixtures, WorkerFixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
  egresscope: async ({}, use, testInfo) => {
    const egresscope = new Egresscope();
    await use(egresscope);
    if (testInfo.status !== testInfo.expectedStatus) await testInfo.attach("messages", { body: egresscope.messages() });
    await egresscope.dispose();
  },

  demo: [
    // biome-ignore lint/correctness/noEmptyPattern: as above.
    async ({}, use) => {
      const egresscope = new Egresscope();
      try {
        await use(await serveDemoCopy(egresscope));
      } finally {
        await egresscope.dispose();
      }
    },
    { scope: "worker", timeout: 300_000 },
  ],

  // Every browser test also shows that its pages keep to the content security policy and to their own origin.
  page: async ({ page }, use) => {
    const faults: string[] = [];
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) faults.push(message.text());
    });
    page.on("request", (request) => {
      const { protocol, hostname } = new URL(request.url());
      if (protocol.startsWith("http") && hostname !== "127.0.0.1") faults.push(`A request left for ${request.url()}`);
    });
    await use(page);
    expect(faults).toEqual([]);
  },
});

export { expect };
