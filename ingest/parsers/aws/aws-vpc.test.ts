import { expect, it } from "vitest";
import { EXAMPLES, T0 } from "../testing/examples";
import { parse, recordOf, warningsOf } from "../testing/parse";

const v2 = (ends, action = "ACCEPT") => `2 111122223333 eni-0a1 ${ends} 6 5 700 1772445600 1772445660 ${action} OK`;
const CUSTOM = "bytes srcaddr dstaddr srcport dstport start tcp-flags flow-direction pkt-srcaddr pkt-dstaddr";

it("gives both directions of a connection one client and one key", () => {
  const [out, back] = parse("aws-vpc", [v2("10.1.0.4 203.0.113.7 41000 443"), v2("203.0.113.7 10.1.0.4 443 41000")]).records;
  expect(out).toMatchObject({ client: "10.1.0.4", host: "203.0.113.7", port: 443, bytesSent: 700, bytesReceived: null });
  expect(back).toEqual({ ...out, bytesSent: null, bytesReceived: 700 });
});

it.each([
  ["a server on a high port", 41000, 60000, "10.1.0.4"],
  ["a NAT gateway's low port", 1500, 8443, "10.1.0.4"],
  ["equal ports", 123, 123, "10.1.0.4"],
  ["a login from outside", 22, 41000, "203.0.113.7"],
])("finds the client with %s", (_, inside, outside, client) => {
  const lines = [v2(`10.1.0.4 203.0.113.7 ${inside} ${outside}`), v2(`203.0.113.7 10.1.0.4 ${outside} ${inside}`)];
  expect(parse("aws-vpc", lines).records).toMatchObject([{ client }, { client }]);
});

it("believes TCP flags before ports", () => {
  expect(recordOf("aws-vpc", [CUSTOM, "9 10.1.0.4 203.0.113.7 80 9999 1772445600 3 egress - -"]).client).toBe("10.1.0.4");
});

it("takes a rejected packet from outside for no egress, even from port 443", () => {
  const found = parse("aws-vpc", [
    v2("203.0.113.7 10.1.0.4 443 41000", "REJECT"),
    v2("10.1.0.4 203.0.113.7 41000 443", "REJECT"),
  ]);
  expect(found).toMatchObject({ records: [{ decision: "denied" }], skipped: ["inbound connection"] });
});

it("skips a server's replies, though their direction is egress", () => {
  expect(parse("aws-vpc", [CUSTOM, "9 10.1.0.9 10.1.0.4 3128 41000 1772445600 0 egress - -"]).skipped).toEqual([
    "inbound connection",
  ]);
});

it("sees through a NAT gateway's interface", () => {
  const line = "9 10.1.0.4 10.1.0.220 41000 443 1772445600 0 ingress 10.1.0.4 203.0.113.7";
  expect(recordOf("aws-vpc", [CUSTOM, line])).toMatchObject({ client: "10.1.0.4", host: "203.0.113.7" });
});

it("reports SKIPDATA as a loss", () => {
  expect(parse("aws-vpc", EXAMPLES["aws-vpc"])).toMatchObject({
    lost: [T0 + 60_000],
    skipped: [expect.stringContaining("SKIPDATA")],
  });
});

it("reads a CloudWatch export and a query's CSV", () => {
  expect(recordOf("aws-vpc", `2026-03-02T10:05:00.000Z ${EXAMPLES["aws-vpc"][0]}`).timeMs).toBe(T0);
  expect(
    recordOf("aws-vpc", ['"interface_id","srcaddr","dstaddr","start"', '"eni-0a1","10.1.0.4","203.0.113.7","1772445600"']).timeMs,
  ).toBe(T0);
});

it("keeps a flow with more packets than bytes, without its size, and warns", () => {
  const line = v2("10.1.0.4 203.0.113.7 41000 443").replace(" 5 700 ", " 700 5 ");
  expect(recordOf("aws-vpc", line).bytesSent).toBeNull();
  expect(warningsOf("aws-vpc", line)).toEqual([expect.stringContaining("more packets than bytes")]);
});

it("names unknown fields where one that it needs is missing", () => {
  const header = "interface-id srcaddr dstaddr srcport dstport start action az-id";
  expect(warningsOf("aws-vpc", `${header} bytes`)).toEqual([]);
  expect(warningsOf("aws-vpc", `${header} octets`)).toEqual([expect.stringMatching(/: az-id, octets$/)]);
});
