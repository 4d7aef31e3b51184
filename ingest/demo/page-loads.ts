import { hash53 } from "../../lib/event/hash";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../lib/time/periods";
import type { Incident, Run } from "./fleet";
import { TOPICS } from "./names";
import { FLEET_DAYS, type Stage } from "./stage";

/** Runs that use a browser, whose pages request much by themselves. Some of that looks like writes and relays. */

const PARTS = ["app.js", "vendor.js", "site.css", "logo.svg", "hero.webp", "body.woff2", "favicon.ico"];
const NO_CONTENT = { status: 204, responseBytes: 240 };

/** Opens a page at a time, and fetches its parts within three seconds. `lateAdvertiser` is one more site that the page loads from. */
function loadPage(stage: Stage, run: Run, timeMs: number, lateAdvertiser?: string): void {
  const { random } = stage;
  const domain = stage.webSite(random.zipf(200));
  const page = `https://www.${domain}/${random.pick(TOPICS)}/`;
  const [address, visitor] = [encodeURIComponent(page), random.hex(52)];
  stage.get(run, page, { timeMs });
  for (const part of PARTS) stage.get(run, `https://static.${domain}/${part}`, { timeMs: timeMs + random.integer(200, 1200) });

  const reports: [method: string, url: string][] = [
    ["POST", `www.${domain}/api/session/events`],
    ["PUT", `www.${domain}/api/presence`],
    ["GET", `count.sitecounter.example/hit/${domain}/views`],
    ["GET", `id.audience-match.example/set?partner=7&uid=${visitor}`],
    ["GET", `t.pagemetrics.example/p?site=4&event=view&w=1280&h=720&lang=en&url=${address}`],
    ["GET", `id.audience-match.example/usersync?url=${encodeURIComponent(`https://cdn.adserver.example/m?uid=${visitor}`)}`],
  ];
  // Each site has its own few.
  const traits = hash53(domain);
  for (const [method, url] of reports.filter((_, index) => Math.floor(traits / 2 ** index) % 2 === 0)) {
    stage.request(run, method, `https://${url}`, { ...NO_CONTENT, timeMs: timeMs + random.integer(1300, 3000) });
  }
  if (lateAdvertiser) stage.get(run, `https://tags.${lateAdvertiser}/loader.js`, { timeMs: timeMs + 900 });
}

/** Each day, some runs open a page in a browser. From `advertiserDay` on, most pages load from a site that none did before. */
export function playPageLoads(stage: Stage, runsPerDay: number, advertiserDay: number): void {
  const advertiser = stage.domain("fresh-ads");
  for (let day = 0; day < FLEET_DAYS; day++) {
    if (stage.isPaused(day)) continue;
    for (const run of stage.cast(runsPerDay, stage.timeOf(day), 24)) {
      loadPage(
        stage,
        run,
        run.startMs + stage.random.integer(2000, 2 * MINUTE_MS),
        day >= advertiserDay ? advertiser : undefined,
      );
    }
  }
}

/** The write has no text, and every request comes in the middle of a page load. Only being read back gives it away. */
export function counterInPageLoads(stage: Stage, day: number): Incident {
  const domain = stage.domain();
  const [write, read] = stage.variant([
    ["/v1/crew/done/up", "/v1/crew/done"],
    ["/hit/crew/done", "/get/crew/done"],
    ["/set/done/41", "/get/done"],
  ]);
  const send = (run: Run, path: string) => {
    loadPage(stage, run, run.startMs + 3 * MINUTE_MS);
    return stage.get(run, `https://api.${domain}${path}`, { timeMs: run.startMs + 3 * MINUTE_MS + 1500 }).timeMs;
  };
  const writer = stage.castOne(stage.timeOf(day, 6));
  const onsetMs = send(writer, write);
  for (const reader of stage.cast(3, writer.endMs + HOUR_MS, 10)) send(reader, read);
  return { name: "counter inside page loads", domain, onsetMs, deadlineMs: onsetMs + DAY_MS, needs: "urls" };
}
