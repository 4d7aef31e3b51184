import { describe, expect, test } from "vitest";
import { REASONS } from "../../lib/access/reasons";
import { analyse } from "../analyse";
import { reclassify } from "../reclassify";
import { browse, COUNT, READ, reasonsOf, testBackgroundInAnyOrder } from "./testing/background";
import { at, Scene, times } from "./testing/scene";

describe("what a page sends by itself", () => {
  test.each([
    ["GET", COUNT],
    ["GET", "tally.example/set?key=loaded&value=1"],
    ["GET", "tally.example/log?action=add&data=%7B%22a%22%3A%22b+c%22%7D"],
    ["POST", "tally.example/events"],
    ["PUT", "tally.example/presence"],
    ["PATCH", "tally.example/session"],
    ["DELETE", "tally.example/basket"],
  ])("%s %s is stored with its reason, counts as no write and raises nothing", async (method, url) => {
    const scene = new Scene();
    times(6, (hour) => browse(scene, at(0, hour)).send(method, url));
    expect(await scene.alerts()).toEqual([]);
    expect(await reasonsOf(scene.workspace, "tally.example")).toEqual(times(6, () => REASONS.writeInPageLoad));
    expect(await scene.workspace.store.aggregate({ filter: {}, by: [], measures: ["writes"] })).toEqual([{ writes: 0 }]);
  });

  test("needs no page load on a listed tracker", async () => {
    const scene = new Scene();
    times(2, (hour) => scene.run(at(0, hour)).get("ad.doubleclick.net/api/banner/shown/increment"));
    expect(await scene.alerts()).toEqual([]);
    expect(await reasonsOf(scene.workspace, "doubleclick.net")).toEqual([REASONS.writeToTracker, REASONS.writeToTracker]);
  });

  test("follows no write, and is not read back by its own page", async () => {
    const scene = new Scene();
    scene.run(at(0)).send("PUT", "tally.example/presence");
    browse(scene, at(0, 1)).send("PUT", "tally.example/presence");
    browse(scene, at(0, 2)).get(COUNT).get(READ);
    expect(await scene.alerts()).toMatchObject([{ severity: "low" }]);
  });

  test("makes no site hot, unless runs go there themselves", async () => {
    const scene = new Scene(15);
    times(20, (hour) =>
      browse(scene, at(14, hour)).get("ads.example/tag.js").send("POST", "ads.example/bid").connect("doubleclick.net"),
    );
    expect(await scene.signals("dormant_hot")).toEqual(["medium news.example"]);
  });

  test("stays so when the events are reprocessed, unless a site rule says otherwise", async () => {
    const scene = new Scene();
    browse(scene, at(0)).get(COUNT);
    await scene.alerts();
    const { workspace } = scene;
    await reclassify(workspace, 0);
    expect(await reasonsOf(workspace, "tally.example")).toEqual([REASONS.writeInPageLoad]);

    const sites = [{ host: "tally.example", access: "likely_write" }];
    const ruled = { ...workspace, settings: { ...workspace.settings, sites } };
    await reclassify(ruled, 0);
    await analyse(ruled);
    expect(await reasonsOf(workspace, "tally.example")).toEqual([REASONS.siteRule]);
  });
});

describe("a write stays one", () => {
  test.each([
    ["with text", "GET", "tally.example/notes/save?text=41"],
    ["with words", "GET", "tally.example/set/answer/it+is+41"],
    ["to a wiki", "POST", "tally.example/pmwiki.php?n=Main.Notes&action=edit"],
    ["of a file", "PUT", "tally.example/notes.json"],
    ["through a relay", "GET", `r.jina.ai/https://${COUNT}`],
    ["to a paste site", "POST", "dpaste.com/api/v2/"],
  ])("%s, inside a page load", async (_, method, url) => {
    const scene = new Scene();
    browse(scene, at(0)).send(method, url);
    expect(await scene.signals("write")).toHaveLength(1);
  });

  test("amid requests that are no page's parts, amid another run's page load, and where a form's answer follows it", async () => {
    const scene = new Scene();
    const script = scene.run(at(0));
    times(5, (index) => script.get(`data.example/rows/${index}.json`));
    script.get(COUNT);
    browse(scene, at(0));
    const poster = scene.run(at(1)).send("POST", "drop.example/new");
    times(5, (index) => poster.get(`drop.example/${index}.js`));
    expect((await scene.signals("write")).sort()).toEqual(["low drop.example", "medium tally.example"]);
  });

  test.each([
    ["GET", COUNT, READ],
    ["PUT", "tally.example/slot/7", "tally.example/slot/7"],
    ["GET", "tally.example/hit/team/metrics", "tally.example/get/team/metrics?format=json&z=0.12345"],
    ["PATCH", "tally.example/slot/7", "tally.example/slot/7"],
    ["POST", "tally.example/slot/7", "tally.example/slot/7"],
  ])("once %s %s is read back, however much later", async (method, write, read) => {
    const scene = new Scene();
    browse(scene, at(0)).send(method, write);
    expect(await scene.alerts()).toEqual([]);
    times(2, (hour) => browse(scene, at(40, hour)).get(read));
    expect(await scene.signals("shared_channel")).toEqual(["high tally.example"]);
  });
});

testBackgroundInAnyOrder(8);
