import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

const axeSource = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** Fails on any serious or critical finding in the page as it stands. */
export async function expectAccessible(page: Page): Promise<void> {
  // The usual mode opens a second page for each check, to reach frames of other origins. The product has no frames.
  const axe = new AxeBuilder({ page, axeSource }).setLegacyMode();
  const { violations } = await axe.options({ preload: false, resultTypes: ["violations"] }).analyze();
  const findings = violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`));
  expect(findings, `axe on ${page.url()}`).toEqual([]);
}
