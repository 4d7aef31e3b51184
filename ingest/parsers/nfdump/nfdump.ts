import type { Format, LineParser, ParserOptions } from "../format";
import { portOf } from "../shared/endpoint";
import { type JsonObject, jsonFormat } from "../shared/json";
import { createFlowOrienter } from "../shared/one-way-flow";
import { BAD_COUNT, BAD_FIELD_COUNT, lineParser, type ParseResult, rejected, skipped } from "../shared/parse-result";
import { columnKey, readTableHeader, splitCells, type TableHeader, unusedColumnsWarner } from "../shared/table";
import { parseTimestamp } from "../shared/timestamp";
import { countOf, isBadCount, secondsToMs, textOf } from "../shared/values";

/** Each field's names in the old CSV, the new CSV and JSON. */
const NAMES = {
  start: ["ts", "firstSeen", "first", "t_first"],
  end: ["te", "lastSeen", "last", "t_last"],
  duration: ["td", "duration"],
  source: ["sa", "srcAddr", "src4_addr", "src6_addr"],
  destination: ["da", "dstAddr", "dst4_addr", "dst6_addr"],
  sourcePort: ["sp", "srcPort", "src_port"],
  destinationPort: ["dp", "dstPort", "dst_port"],
  protocol: ["pr", "proto"],
  flags: ["flg", "flags", "tcp_flags"],
  bytes: ["ibyt", "bytes", "inBytes", "in_bytes"],
  packets: ["ipkt", "packets", "inPackets", "in_packets"],
  reverseBytes: ["obyt", "outBytes", "out_bytes"],
  router: ["ra", "routerIP", "ip4_router", "ip6_router"],
  exporter: ["exid", "exporterID", "export_sysid"],
};
const PROTOCOL_NUMBERS = new Map(Object.entries({ ICMP: "1", TCP: "6", UDP: "17", ICMP6: "58" }));

/** `nfdump -q` leaves the header out, which is safe to supply only for the two default layouts. */
const OLD_COLUMNS = ["ts,te,td,sa,da,sp,dp,pr,flg,fwd,stos,ipkt,ibyt,opkt,obyt", ",".repeat(30), "ra,eng,exid,tr"]
  .join("")
  .split(",");
const NEW_COLUMNS = "firstSeen,duration,proto,srcAddr,srcPort,dstAddr,dstPort,packets,bytes,flows".split(",");
const OLD_RECORD = /^(?:\d{4}-\d\d-\d\d [\d:.]+,){2} *[\d.]+(?:,[\da-f:.]+){2}(?:,[^,]*){43}$/;
const NEW_RECORD = /^\d{4}-\d\d-\d\d [\d:.]+,[\d.]+,\w+(?:,[\da-f:.]+,[\d.]+){2}(?:,\d+){3}$/;
const TRAILER =
  /^(?:Summary|flows,bytes,packets,|\d+(?:,\d+){5}$|No match(?:ing|ed) flows|Time window:|Total (?:flows|records)|Sys: )/;

function createReader(options: ParserOptions): (row: JsonObject) => ParseResult {
  const orient = createFlowOrienter("nfdump", options);
  return (row) => {
    const field = (name: keyof typeof NAMES) =>
      NAMES[name].reduce<string | null>((found, key) => found ?? textOf(row[key]), null);
    if (row.type === "EVENT") return skipped("a firewall or NAT event, not a flow");
    // A spreadsheet may have written 40000 as 40.000.
    const isWhole = (name: keyof typeof NAMES) => /^\d*$/.test(field(name) ?? "");
    if (!isWhole("bytes")) return BAD_COUNT;
    if (isBadCount(field("duration"))) options.warn("an impossible duration was left out");

    const startMs = parseTimestamp(field("start"), options.zone);
    const durationMs = secondsToMs(field("duration"));
    const protocol = PROTOCOL_NUMBERS.get(field("protocol") ?? "") ?? field("protocol");
    // For ICMP, the ports hold the type and the code.
    const port = (name: keyof typeof NAMES) => (protocol === "1" || protocol === "58" ? null : portOf(field(name)));
    if ((protocol === "6" || protocol === "17") && !(isWhole("sourcePort") && isWhole("destinationPort"))) {
      return rejected("a port is not a whole number");
    }
    return orient({
      startMs,
      endMs: startMs !== null && durationMs !== null ? startMs + durationMs : parseTimestamp(field("end"), options.zone),
      protocol,
      source: { address: field("source"), port: port("sourcePort") },
      destination: { address: field("destination"), port: port("destinationPort") },
      bytes: countOf(field("bytes")),
      packets: countOf(field("packets")),
      // The old CSV writes 0 for an exporter that logs one direction.
      reverseBytes: countOf(field("reverseBytes")) || null,
      opener: /^[^A]*S[^A]*$/.test(field("flags")?.slice(0, 8) ?? "") ? "source" : null,
      observer: `${field("router")} ${field("exporter")}`,
    });
  };
}

function hasFlowFields(has: (name: string) => boolean): boolean {
  return [NAMES.start, NAMES.source, NAMES.destination].every((names) => names.some(has));
}

const NAME_BY_KEY = new Map(Object.values(NAMES).flatMap((names) => names.map((name) => [columnKey(name), name] as const)));

function readHeader(line: string): TableHeader | null {
  if (!/^"?[a-z]/i.test(line)) return null;
  const header = readTableHeader(line, (keys) => hasFlowFields((name) => keys.includes(columnKey(name))));
  return header && { ...header, keys: header.keys.map((key) => NAME_BY_KEY.get(key) ?? key) };
}

function defaultHeader(line: string): TableHeader | null {
  const keys = NEW_RECORD.test(line) ? NEW_COLUMNS : OLD_RECORD.test(line) ? OLD_COLUMNS : null;
  return keys && { delimiter: ",", keys, names: keys };
}

function createCsvParser(options: ParserOptions): LineParser {
  const read = createReader(options);
  const warnOfUnused = unusedColumnsWarner(options.warn);
  let stated: TableHeader | null = null;
  return lineParser((line) => {
    const newHeader = readHeader(line);
    stated = newHeader ?? stated;
    // Most of nfdump's columns are of no use. They are worth naming where one that matters may be among them.
    if (
      newHeader &&
      ![NAMES.bytes, NAMES.sourcePort, NAMES.destinationPort].every((names) =>
        names.some((name) => newHeader.keys.includes(name)),
      )
    ) {
      warnOfUnused(newHeader.names.filter((name) => !NAME_BY_KEY.has(columnKey(name))));
    }
    if (newHeader || TRAILER.test(line)) return null;
    const header = stated ?? defaultHeader(line);
    if (header === null) return rejected("not a default layout, and no header line names the columns");
    const cells = splitCells(line, header.delimiter);
    if (cells?.every((cell) => cell === "")) return null;
    if (cells?.length !== header.keys.length) return BAD_FIELD_COUNT;
    return read(Object.fromEntries(header.keys.map((name, index) => [name, cells[index]])));
  });
}

export const nfdumpCsv: Format = {
  name: "nfdump-csv",
  family: "nfdump",
  layer: "network",
  readsHeaders: true,
  recognises: (line) => (readHeader(line) ?? defaultHeader(line)) !== null,
  createParser: createCsvParser,
};

export const nfdumpJson = jsonFormat({
  name: "nfdump-json",
  family: "nfdump",
  layer: "network",
  recognises: (row) => hasFlowFields((name) => name in row),
  createReader,
});
