import type { Format, LineParser, ParserOptions } from "../format";
import { portOf } from "../shared/endpoint";
import { createFlowOrienter, type OneWayFlow, type Side } from "../shared/one-way-flow";
import { BAD_COUNT, BAD_FIELD_COUNT, lineParser, rejected, skipped } from "../shared/parse-result";
import { unusedColumnsWarner } from "../shared/table";
import { parseTimestamp } from "../shared/timestamp";
import { countOf, isBadCount, textOf } from "../shared/values";

const DEFAULT_FIELDS =
  "version account-id interface-id srcaddr dstaddr srcport dstport protocol packets bytes start end action log-status";
const DEFAULT_RECORD = /^2 +\S+ +\S+(?: +[\da-f:.-]+){2}(?: +(?:\d+|-)){5}(?: +\d+){2} +(?:ACCEPT|REJECT|-) +[A-Z]+ *$/i;
/** CloudWatch's exports put the time of delivery before each record. */
const EXPORT_TIME = /^(\d{4}-\d\d-\d\dT[\d:.]+Z)\s+/;
const FIELD_NAME = /^[a-z][a-z\d-]*$/;
const TELLING_FIELDS = ["interface-id", "log-status", "account-id", "flow-direction", "instance-id", "vpc-id"];
/** Where one of these is missing, it may be there under a name that is not AWS's. */
const NEEDED_FIELDS = ["srcport", "dstport", "bytes", "action"];
const KNOWN_FIELDS = [...DEFAULT_FIELDS.split(" "), ...TELLING_FIELDS, "pkt-srcaddr", "pkt-dstaddr", "tcp-flags"];
const SYN = 2;
const SYN_ACK = 18;

type Field = (name: string) => string | null;

interface Header {
  columns: Map<string, number>;
  separator: RegExp;
}

function readHeader(line: string): Header | null {
  if (!/addr|interface.id/i.test(line)) return null;
  const separator = line.includes(",") ? /\s?,\s?/ : /\s+/;
  const names = cellsOf(line.toLowerCase().replace(/[${}]/g, "").replaceAll("_", "-"), separator);
  const hasBothEnds = ["srcaddr", "dstaddr"].every((name) => names.includes(name) || names.includes(`pkt-${name}`));
  const isHeader = names.every((name) => FIELD_NAME.test(name)) && !names.includes("firstseen");
  if (!isHeader || !(hasBothEnds || names.filter((name) => TELLING_FIELDS.includes(name)).length > 1)) return null;
  return { columns: new Map(names.map((name, index) => [name, index])), separator };
}

function cellsOf(line: string, separator: RegExp): string[] {
  return line.replaceAll('"', "").trim().split(separator);
}

function createParser(options: ParserOptions): LineParser {
  const orient = createFlowOrienter("aws", options);
  const defaultHeader = readHeader(DEFAULT_FIELDS) as Header;
  let header = defaultHeader;
  const warnOfUnused = unusedColumnsWarner(options.warn);

  return lineParser((line) => {
    const exported = EXPORT_TIME.exec(line);
    const text = exported ? line.slice(exported[0].length) : line;
    const newHeader = readHeader(text);
    if (newHeader) {
      header = newHeader;
      const names = [...header.columns.keys()];
      if (!NEEDED_FIELDS.every((name) => names.includes(name)))
        warnOfUnused(names.filter((name) => !KNOWN_FIELDS.includes(name)));
      return null;
    }
    if (header === defaultHeader && !DEFAULT_RECORD.test(text)) {
      return rejected("not the default version 2 format, and no header line names the fields");
    }
    const cells = cellsOf(text, header.separator);
    if (cells.length !== header.columns.size) return BAD_FIELD_COUNT;

    const field: Field = (name) => textOf(cells[header.columns.get(name) ?? -1]);
    const startMs = parseTimestamp(field("start") ?? field("end") ?? exported?.[1]);
    const status = field("log-status");
    if (status === "SKIPDATA") return { type: "loss", timeMs: startMs, skipReason: "SKIPDATA: AWS lost records in this window" };
    // A format without log-status still writes a record of dashes for an idle window.
    const isIdle = status === null && header.columns.has("srcaddr") && field("srcaddr") === null && startMs !== null;
    if (status === "NODATA" || isIdle) return skipped("NODATA: no traffic in this window");
    return isBadCount(field("bytes")) ? BAD_COUNT : orient(flowOf(field, startMs));
  });
}

function flowOf(field: Field, startMs: number | null): OneWayFlow {
  return {
    startMs,
    endMs: parseTimestamp(field("end")),
    protocol: field("protocol"),
    source: { address: field("pkt-srcaddr") ?? field("srcaddr"), port: portOf(field("srcport")) },
    destination: { address: field("pkt-dstaddr") ?? field("dstaddr"), port: portOf(field("dstport")) },
    bytes: countOf(field("bytes")),
    packets: countOf(field("packets")),
    rejected: field("action") === "REJECT",
    opener: openerOf(countOf(field("tcp-flags")) ?? 0),
    local: localEnd(field),
    observer: field("interface-id"),
  };
}

/** AWS reports ACK only together with SYN, so the two tell the ends apart even when a window's flags are OR-ed. */
function openerOf(flags: number): Side | null {
  if ((flags & SYN_ACK) === SYN_ACK) return "destination";
  return flags & SYN ? "source" : null;
}

/** An interface that forwards a packet, as a NAT gateway's does, is neither of its ends. */
function localEnd(field: Field): Side | null {
  const direction = field("flow-direction");
  if (direction !== "egress" && direction !== "ingress") return null;
  const name = direction === "egress" ? "srcaddr" : "dstaddr";
  if ((field(`pkt-${name}`) ?? field(name)) !== field(name)) return null;
  return direction === "egress" ? "source" : "destination";
}

/** A record in a custom format, which cannot be read without the names of its fields. */
export function isHeaderlessCustomRecord(line: string): boolean {
  return /(?:^| )(?:eni-[\da-f]+|ACCEPT|REJECT)(?: |$)/.test(line) && /^[\w .:-]+$/.test(line) && /\d[.:]\d/.test(line);
}

export const awsVpc: Format = {
  name: "aws-vpc",
  family: "aws-vpc",
  layer: "network",
  readsHeaders: true,
  recognises(line) {
    const text = line.replace(EXPORT_TIME, "");
    return DEFAULT_RECORD.test(text) || readHeader(text) !== null;
  },
  createParser,
};
