import entities from "third-party-web/dist/entities-nostats.json" with { type: "json" };
import { words } from "./words";

const CATEGORIES = new Set(["ad", "analytics", "marketing", "tag-manager", "consent-provider"]);
/** The list names these whole for their advertising, but people also visit them, and write to them on purpose. */
const ALSO_VISITED = new Set(
  words(`*.microsoft.com *.bing.com *.yahoo.com *.yahooapis.com *.salesforce.com www.linkedin.com *.wp.pl *.hubspot.com
    *.mailchimp.com *.surveymonkey.com *.surveygizmo.eu *.apple.com *.ebay.com *.quora.com *.answers.com *.aol.com *.msn.com
    *.hp.com *.sas.com *.okta.com *.force.com *.wayfair.com *.bbb.org *.de.com`),
);
const LISTED = new Set(
  entities
    .filter(({ category }) => CATEGORIES.has(category))
    .flatMap(({ domains }) => domains)
    .filter((domain) => !ALSO_VISITED.has(domain)),
);

/** Whether the `third-party-web` list knows a host for advertising, analytics, marketing, tags or consent banners. */
export function isTracker(host: string): boolean {
  if (LISTED.has(host)) return true;
  for (let parent = host; parent.includes("."); parent = parent.slice(parent.indexOf(".") + 1)) {
    if (LISTED.has(`*.${parent}`)) return true;
  }
  return false;
}
