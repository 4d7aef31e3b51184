import type { Format, LineParser } from "../format";
import { type JsonObject, jsonFormat } from "../shared/json";
import { BAD_FIELD_COUNT, BAD_TIME, lineParser, rejected } from "../shared/parse-result";
import { textOf } from "../shared/values";
import { idField, readRow } from "./row";

const ESCAPED_BYTE = /\\\\|\\x([\da-f]{2})/gi;

function createTsvParser(): LineParser {
  const header = new Map([
    ["separator", "\t"],
    ["set_separator", ","],
    ["empty_field", "(empty)"],
    ["unset_field", "-"],
  ]);
  let fields: string[] = [];

  function readHeader(line: string): null {
    const [, name = "", value = ""] = /^#(\w+).(.*)$/.exec(line) ?? [];
    const separator = header.get("separator") || "\t";
    if (name === "fields") fields = value.trim().split(separator);
    else if (name === "path" || header.has(name))
      header.set(
        name,
        unescaped(value, (hex) => String.fromCharCode(Number.parseInt(hex, 16))),
      );
    return null;
  }

  return lineParser((line) => {
    if (line.startsWith("#")) return readHeader(line);
    if (fields.length === 0) return rejected("no #fields line names the columns");
    const cells = line.split(header.get("separator") || "\t");
    if (cells.length !== fields.length) return BAD_FIELD_COUNT;

    const [unset, empty] = [header.get("unset_field"), header.get("empty_field")];
    const row: JsonObject = {};
    for (const [index, name] of fields.entries())
      row[name] = cells[index] === unset || cells[index] === empty ? null : cells[index];
    if (typeof row.answers === "string") row.answers = row.answers.split(header.get("set_separator") ?? ",");
    if (typeof row.uri === "string") row.uri = unescaped(row.uri, (hex) => `%${hex.toUpperCase()}`);
    return readRow(row, header.get("path")?.trim() ?? null);
  });
}

function unescaped(text: string, spell: (hex: string) => string): string {
  return text.replace(ESCAPED_BYTE, (_, hex: string | undefined) => (hex === undefined ? "\\" : spell(hex)));
}

export const zeekTsv: Format = {
  name: "zeek-tsv",
  family: "zeek",
  layer: "network",
  readsHeaders: true,
  recognises: (line) => /^#(?:separator \S|fields\t)/.test(line),
  createParser: createTsvParser,
};

/** Columns of the logs that Zeek writes beside those about connections, such as files, x509, weird and stats. */
const OTHER_LOG_KEYS = ["_path", "fuid", "certificate.serial", "peer", "node", "uids", "software_type", "port_proto"];

export const zeekJson = jsonFormat({
  name: "zeek-json",
  family: "zeek",
  layer: "network",
  recognises: (row) =>
    "ts" in row &&
    (idField(row, "orig_h") !== undefined || OTHER_LOG_KEYS.some((key) => key in row)) &&
    !("url" in row) &&
    !("level" in row && "msg" in row),
  createReader: () => (row) => ("ts" in row ? readRow(row, textOf(row._path)) : BAD_TIME),
});
