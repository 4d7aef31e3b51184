import type { Mapping } from "../../../lib/event/mapping-settings";
import type { Format, LineParser, ParserOptions } from "../format";
import { isObject, type JsonObject, jsonFormat } from "../shared/json";
import { BAD_FIELD_COUNT, lineParser, rejected } from "../shared/parse-result";
import {
  columnKey,
  MAX_TITLE_LINES,
  readTableHeader,
  splitCells,
  type TableHeader,
  unusedColumnsWarner,
  withoutFormulaGuard,
} from "../shared/table";
import { mappingsFor, type Row, readMappedRow, unusedNames } from "./mapped-row";

/** Keys beyond this many distinct ones are data rather than names. */
const MAX_KEYS = 1000;

function valueAt(object: JsonObject, name: string): unknown {
  if (Object.hasOwn(object, name)) return object[name];
  const step = (value: unknown, key: string) =>
    isObject(value) || Array.isArray(value) ? (value as JsonObject)[key] : undefined;
  return name.includes(".") ? name.split(".").reduce(step, object) : undefined;
}

function jsonRow(object: JsonObject): Row {
  let byKey: Map<string, unknown> | undefined;
  return (name) => {
    let value = valueAt(object, name);
    if (value === undefined) {
      byKey ??= new Map(Object.entries(object).map(([key, item]) => [columnKey(key), item]));
      value = byKey.get(columnKey(name));
    }
    if (value === undefined) return undefined;
    return ["string", "number", "boolean"].includes(typeof value) ? String(value).trim() : null;
  };
}

export const genericJson = jsonFormat({
  name: "generic-json",
  family: "generic",
  layer: "client",
  recognises: (object, options) => mappingsFor(jsonRow(object), options).length > 0,
  createReader(options) {
    const warnOfUnused = unusedColumnsWarner(options.warn);
    const seen = new Set<string>();
    return (object) => {
      const row = jsonRow(object);
      const mappings = mappingsFor(row, options);
      const result = readMappedRow(row, mappings, options);
      const fresh = result && "host" in result && seen.size < MAX_KEYS ? Object.keys(object).filter((key) => !seen.has(key)) : [];
      for (const key of fresh) seen.add(key);
      if (fresh.length > 0) warnOfUnused(unusedNames(fresh, mappings));
      return result;
    };
  },
});

interface Table extends TableHeader {
  mappings: Mapping[];
}

function tableOf(line: string, options: ParserOptions): Table | null {
  const mappingsOf = (keys: string[]) => mappingsFor((name) => (keys.includes(columnKey(name)) ? "" : undefined), options);
  const header = line.startsWith("{") ? null : readTableHeader(line, (keys) => mappingsOf(keys).length > 0);
  return header && { ...header, mappings: mappingsOf(header.keys) };
}

function createCsvParser(options: ParserOptions): LineParser {
  let table: Table | null = null;
  let titleLines = 0;
  const warnOfUnused = unusedColumnsWarner(options.warn);
  const keys = new Map<string, string>();
  const keyOf = (name: string) => keys.get(name) ?? (keys.set(name, columnKey(name)).get(name) as string);

  return lineParser((line) => {
    // Concatenated files repeat the header or bring another. Every record has a time, and so a long run of digits or a colon.
    const header = table === null || !/\d{4}|\d:\d/.test(line) ? tableOf(line, options) : null;
    table = header ?? table;
    if (header) warnOfUnused(unusedNames(header.names, header.mappings));
    if (header || line.startsWith("# ")) return null;
    if (table === null) return ++titleLines <= MAX_TITLE_LINES ? null : rejected("no header line names the columns");

    const cells = splitCells(line, table.delimiter);
    if (cells === null) return rejected("a quote is not closed: a cell must not span lines");
    if (cells.every((cell) => cell === "")) return null;
    // An unquoted separator would shift every later cell.
    if (cells.slice(table.keys.length).some((cell) => cell !== "")) return BAD_FIELD_COUNT;
    const { keys: columns, mappings } = table;
    return readMappedRow((name) => withoutFormulaGuard(cells[columns.indexOf(keyOf(name))] ?? ""), mappings, options);
  });
}

export const genericCsv: Format = {
  name: "generic-csv",
  family: "generic",
  layer: "client",
  readsHeaders: true,
  recognises: (line, options) => tableOf(line, options) !== null,
  createParser: createCsvParser,
};
