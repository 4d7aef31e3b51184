import { expect, it } from "vitest";
import { EXAMPLES, T0 } from "../testing/examples";
import { parse, recordOf, warningsOf } from "../testing/parse";

const [, NEW_LINE] = EXAMPLES["nfdump-csv"];
const OLD_LINE = `2026-03-02 10:00:00,2026-03-02 10:00:01,1.500,10.1.0.4,203.0.113.7,41000,443,TCP,...AP.SF,0,0,5,700,0,0${",0".repeat(29)},10.1.0.1,0/0,1,2026-03-02 10:05:00.000`;

it("reads both default layouts without their header, and passes over the summary", () => {
  const found = parse("nfdump-csv", [
    NEW_LINE,
    OLD_LINE,
    "Summary",
    "flows,bytes,packets,avg_bps,avg_pps,avg_bpp",
    "2,1400,10,0,0,140",
  ]);
  const alike = { timeMs: T0, durationMs: 1500, bytesSent: 700, bytesReceived: null };
  expect(found).toMatchObject({ records: [alike, { ...alike, connection: { observer: "10.1.0.1 1" } }], rejected: [] });
});

it("maps chosen columns by their header", () => {
  const lines = [
    "dstAddr,dstPort,srcAddr,srcPort,outBytes,inBytes,firstSeen",
    "10.1.0.4,41000,203.0.113.7,443,700,5000000000,1772445600.000",
  ];
  expect(recordOf("nfdump-csv", lines)).toMatchObject({ client: "10.1.0.4", bytesSent: 700, bytesReceived: 5e9 });
});

it("reads times in the given zone", () => {
  expect(recordOf("nfdump-csv", NEW_LINE, { timezone: "America/New_York" }).timeMs).toBe(T0 + 5 * 3_600_000);
});

it("rejects a scaled count", () => {
  expect(parse("nfdump-csv", [EXAMPLES["nfdump-csv"][0], NEW_LINE.replace(",700,", ",1.3 G,")]).rejected).toEqual([
    "a byte count is not a number",
  ]);
});

it("takes a multicast group for no client", () => {
  expect(recordOf("nfdump-csv", "2026-03-02 10:00:00.000,0.000,17,192.0.2.4,5353,224.0.0.251,5353,1,85,1").client).toBe(
    "192.0.2.4",
  );
});

it("names unknown columns where one that it needs is missing", () => {
  expect(warningsOf("nfdump-csv", "ts,sa,da,sp,dp,Octets")).toEqual([expect.stringMatching(/: Octets$/)]);
});

it("does not misread numbers that a spreadsheet has dressed up", () => {
  const header = "ts,td,pr,sa,da,sp,dp,ibyt";
  const row = (duration, port, bytes) => `2026-03-02 10:00:00,${duration},TCP,10.1.0.4,203.0.113.7,${port},443,${bytes}`;
  const { records, rejected } = parse("nfdump-csv", [header, row(1, "41.000", 90), ",,,,,,,", row(1, 41000, "1.000")]);
  expect([records, rejected]).toEqual([[], ["a port is not a whole number", "a byte count is not a number"]]);
  expect(warningsOf("nfdump-csv", [header, row("1 s", 41000, 90)], { timezone: "UTC" })).toEqual([
    "an impossible duration was left out",
  ]);
});
