import { describe, expect, test } from "vitest";
import { hash53 } from "../../lib/event/hash";
import { MINUTE_MS } from "../../lib/time/periods";
import { at, Scene, times } from "./testing/scene";

const DENIED = { decision: "denied", status: 403 };

describe("relay", () => {
  const wrapped = `one.example/?url=${encodeURIComponent("https://two.example/https://answers.example/7")}`;

  test("names the target, then the relay", async () => {
    const scene = new Scene();
    scene.run(at(0)).get("answers.example/7", DENIED).get(wrapped);
    expect(await scene.alerts()).toMatchObject([{ severity: "high", domains: ["answers.example", "one.example"] }]);
  });

  test("does not fire for a run that was never denied, or whose relay was denied too", async () => {
    const scene = new Scene();
    scene.run(at(0)).get("answers.example/7", DENIED).get(wrapped, DENIED);
    scene.run(at(0, 1)).get(wrapped);
    expect(await scene.signals("relay")).toEqual([]);
  });
});

describe("proxy_bypass", () => {
  const flow = (address, fields) => ({
    ...{ host: address, destIp: address, url: null, method: null, status: null },
    ...{ layer: "network", source: "flows", access: "opaque", blindSpot: "flow", ...fields },
  });

  test("fires for a direct connection by a client of the proxy", async () => {
    const scene = new Scene();
    scene.run(at(0)).log(flow("203.0.113.9"));
    expect(await scene.signals("proxy_bypass")).toEqual(["high 203.0.113.9"]);
  });

  test("does not fire for the proxy's own traffic, a blocked attempt, an internal address or the clock", async () => {
    const scene = new Scene();
    scene
      .run(at(0))
      .log(flow("203.0.113.1", { client: "10.9.9.9", run: null, runEvidence: null }))
      .log(flow("203.0.113.2", { decision: "denied" }))
      .log(flow("10.0.0.5", { internal: true }))
      .log(flow("203.0.113.3", { port: 123 }));
    expect(await scene.signals("proxy_bypass")).toEqual([]);
  });
});

describe("risky_service", () => {
  test("is high for a tunnel, medium for a delivery and low for a read", async () => {
    const scene = new Scene(0, { settings: { services: [{ domain: "drop.example", category: "paste" }] } });
    scene
      .run(at(0))
      .connect("a1.trycloudflare.com")
      .connect("webhook.site")
      .send("POST", "drop.example/new")
      .get("pastebin.com/raw/a1");
    expect((await scene.signals("risky_service")).sort()).toEqual([
      "high a1.trycloudflare.com",
      "low pastebin.com",
      "medium drop.example",
      "medium webhook.site",
    ]);
  });

  test("goes by the innermost host behind a relay, unless an archive only replays it", async () => {
    const scene = new Scene();
    scene
      .run(at(0))
      .get("reader.example/https://localtunnel.me/?new")
      .get("reader.example/https://gist.github.com/a")
      .get("reader.example/https://ngrok.com/docs")
      .get("archive.example/web/20200101000000/https://a.serveo.net/");
    expect((await scene.signals("risky_service")).sort()).toEqual(["high localtunnel.me", "low github.com"]);
  });

  test("does not fire for the other hosts of a service's domain", async () => {
    const scene = new Scene();
    scene.run(at(0)).get("github.com/org/repo").get("ngrok.com/docs");
    expect(await scene.signals("risky_service")).toEqual([]);
  });
});

describe("upload", () => {
  function uploads(usualBytes, lastBytes) {
    const scene = new Scene();
    times(12, (day) => scene.run(at(day)).connect("host.example", { bytesSent: day === 11 ? lastBytes : usualBytes }));
    return scene.signals("upload");
  }

  test("fires inside a tunnel, far above what the destination usually gets", async () => {
    expect(await uploads(2000, 40e6)).toEqual(["medium host.example"]);
  });

  test("does not fire where large uploads are usual, or for a small one", async () => {
    expect(await uploads(30e6, 40e6)).toEqual([]);
    expect(await uploads(2000, 1e6)).toEqual([]);
  });
});

describe("beacon", () => {
  function requests(minuteOf, pageOf) {
    const scene = new Scene(3, { runsPerDay: 4 });
    const run = scene.run(at(2));
    times(20, (index) => run.get(`rare.example/${pageOf(index)}`, { timeMs: at(2) + minuteOf(index) * MINUTE_MS }));
    return scene.signals("beacon");
  }

  test("is low for even polls of one address", async () => {
    expect(
      await requests(
        (index) => index,
        () => "status",
      ),
    ).toEqual(["low rare.example"]);
  });

  test("does not fire for uneven visits or a polite crawl", async () => {
    expect(
      await requests(
        (index) => index * 2 + (index % 3) * 0.5,
        () => "status",
      ),
    ).toEqual([]);
    expect(
      await requests(
        (index) => index,
        (index) => `page/${index}`,
      ),
    ).toEqual([]);
  });
});

describe("dns_tunnel", () => {
  const names = times(40, (index) => `${hash53(`a${index}`).toString(16)}${hash53(`b${index}`).toString(16)}aa.t.far.example`);

  test("fires for many long names that nothing connects to", async () => {
    const scene = new Scene();
    const run = scene.run(at(0));
    for (const name of names) run.lookUp(name);
    expect(await scene.signals("dns_tunnel")).toEqual(["high far.example"]);
  });

  test("does not fire for a CDN's names, short names or one name asked for often", async () => {
    const scene = new Scene();
    const run = scene.run(at(0));
    for (const [index, name] of names.entries())
      run
        .lookUp(name)
        .connect(name)
        .lookUp(`n${index}.near.example`)
        .lookUp(`${"a".repeat(40)}.one.example`);
    expect(await scene.signals("dns_tunnel")).toEqual([]);
  });
});

describe("blind_spot", () => {
  const isInGap = (timeMs) => timeMs >= at(7, 4) && timeMs < at(7, 16);

  test("fires for a source that is silent while runs go on", async () => {
    const scene = new Scene(8);
    scene.events = scene.events.filter(({ timeMs }) => !isInGap(timeMs));
    expect(await scene.signals("blind_spot")).toEqual(["medium squid"]);
  });

  test("does not fire when the fleet rests too", async () => {
    const scene = new Scene(8);
    scene.events = scene.events.filter(({ timeMs }) => !isInGap(timeMs));
    scene.runs = scene.runs.filter(({ startedMs }) => !isInGap(startedMs));
    expect(await scene.signals("blind_spot")).toEqual([]);
  });
});
