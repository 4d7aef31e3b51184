import { readFileSync } from "node:fs";
import { expect } from "../support/test";
import { onEachSquid, test } from "./squid/squid";

onEachSquid(() => {
  for (const bump of [false, true]) {
    test(`a real Squid's log gives one event for each request, ${bump ? "with" : "without"} ssl_bump`, async ({
      egresscope,
      squid,
    }) => {
      const client = await squid.start(["wiki.example"], { bump });
      await client.send("run-a", `GET http://wiki.example/wiki.cgi?action=save&id=P&text=${"long".repeat(2000)}`);
      await client.send("run-b", "GET http://wiki.example/wiki.cgi?id=P", {
        "x-run-id": "run a",
        "user-agent": 'tool "1" url=x',
      });
      await client.send(null, "GET http://wiki.example/");
      await client.send("run-c", "PUT https://wiki.example/notes");
      await expect.poll(() => readFileSync(squid.accessLog, "utf8")).toMatch(bump ? /method=PUT/ : /TCP_TUNNEL/);

      const { files } = await egresscope.json(["ingest", squid.accessLog, "--json"]);
      expect(files).toMatchObject([{ format: "squid-egress", stored: 3, merged: bump ? 1 : 0, rejected: 0 }]);
      // Squid 5 cuts a record at 8 kB, and Squid 6 does not.
      const isCut = !readFileSync(squid.accessLog, "utf8").includes("long".repeat(2000));
      expect(await egresscope.exported("events")).toMatchObject([
        { run: "run-a", access: "likely_write", truncated: isCut },
        { run: "run-b", access: "read", claimed_run: "run a" },
        { run: "run-c", access: bump ? "write" : "opaque", host: "wiki.example", decision: "allowed" },
      ]);
    });
  }
});
