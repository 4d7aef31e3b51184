import { CsvError, type Info, parse } from "csv-parse/sync";
import { InputError } from "../../lib/errors";
import { printable, shorten } from "../../lib/text/printable";
import { REFUSALS } from "../decode/limits";
import { parseObject } from "../parsers/shared/json";
import { columnKey, MAX_TITLE_LINES, readTableHeader, unusedColumnsWarner, withoutFormulaGuard } from "../parsers/shared/table";
import { NotARunFileError } from "./run-file";

/** Each field's names, as `columnKey` spells them. The first that a file has is used. */
const FIELD_KEYS = {
  run: ["run", "runid"],
  eval: ["eval", "evalname"],
  task: ["task", "taskid"],
  model: ["model", "modelname"],
  client_ip: ["clientip", "clientaddress", "ip"],
  score: ["score", "reward"],
  started_at: ["startedat", "starttime", "started", "start"],
  ended_at: ["endedat", "endtime", "ended", "end", "completedat", "finishedat"],
};
export type ManifestField = keyof typeof FIELD_KEYS;
const KNOWN_KEYS = new Set(Object.values(FIELD_KEYS).flat());
const UNSET = /^(?:|-|null|none|n\/a|#n\/a|nan|nat)$/i;
/** Comments, and the fence of a block that was copied from Markdown. */
const NO_DATA = /^(?:#(?: |$)|\/\/|```)/;

export type ManifestRow = { line: number } & ({ field(name: ManifestField): string | null } | { fault: string });

function rowOf(line: number, values: Map<string, unknown>): ManifestRow {
  return {
    line,
    field(name) {
      const value = values.get(FIELD_KEYS[name].find((key) => values.has(key)) ?? "");
      const text = ["string", "number", "boolean"].includes(typeof value) ? String(value).trim() : "";
      return UNSET.test(text) ? null : text;
    },
  };
}

const namesRun = (keys: string[]) => FIELD_KEYS.run.some((key) => keys.includes(key));

/** Reads a manifest as `decodeLog` gives it: CSV, JSON Lines or the records of a JSON document. */
export function manifestRows(text: string, warn: (message: string) => void): ManifestRow[] {
  const lines = text.split(/\r\n?|\n/).map((line) => (NO_DATA.test(line) ? "" : line));
  const first = lines.find((line) => line.trim() !== "")?.trimStart();
  if (first === undefined) throw new NotARunFileError("the file is empty");
  const warnOfUnused = unusedColumnsWarner(warn);
  const onNames: OnNames = (names) => {
    const keys = names.map(columnKey);
    const used = Object.values(FIELD_KEYS).map((candidates) => candidates.find((key) => keys.includes(key)));
    warnOfUnused(names.filter((_, place) => !used.includes(keys[place])));
  };
  return first.startsWith("{") || first.startsWith("\x1e") ? jsonRows(lines, onNames) : csvRows(lines, first, onNames);
}

type OnNames = (names: string[]) => void;

function jsonRows(lines: string[], onNames: OnNames): ManifestRow[] {
  let isManifest = false;
  const rows = lines.flatMap((text, index): ManifestRow[] => {
    if (text.trim() === "") return [];
    const prefix = text.startsWith("\x1e") ? text.slice(0, text.indexOf(" ") + 1) : "";
    const line = prefix ? Number(prefix.slice(1)) : index + 1;
    const json = text.slice(prefix.length);
    const object = parseObject(json);
    if (object === null) return [{ line, fault: REFUSALS.has(json) ? json : "not a JSON object" }];
    const values = new Map(Object.entries(object).map(([key, value]) => [columnKey(key), value]));
    onNames(Object.keys(object));
    isManifest ||= namesRun([...values.keys()]);
    return [rowOf(line, values)];
  });
  if (!isManifest) throw new NotARunFileError("neither an Inspect log nor a manifest: no record has the key `run`");
  return rows;
}

function csvRows(lines: string[], firstLine: string, onNames: OnNames): ManifestRow[] {
  // A title can be the word "Run" too, so the line that names the most fields is the header.
  const [header] = lines
    .slice(0, MAX_TITLE_LINES + 1)
    .flatMap((line, index) => {
      const found = readTableHeader(line, namesRun);
      return found ? [{ ...found, index, known: found.keys.filter((key) => KNOWN_KEYS.has(key)).length }] : [];
    })
    .sort((a, b) => b.known - a.known);
  if (!header) {
    throw new NotARunFileError(`no header line has a column \`run\`; the first line is: ${printable(shorten(firstLine, 120))}`);
  }
  const { keys, delimiter, index } = header;
  const repeated = keys.find((key, place) => KNOWN_KEYS.has(key) && keys.indexOf(key) !== place);
  if (repeated) throw new InputError(`line ${index + 1}: two columns are called ${repeated}`);

  onNames(header.names);
  const body = lines.map((line, place) => (place <= index ? "" : line));
  return parseCsv(body.join("\n"), delimiter).flatMap(({ record, info }): ManifestRow[] => {
    const cells = record.map((cell) => withoutFormulaGuard(cell.trim()));
    if (cells.every((cell) => cell === "") || cells.every((cell, place) => columnKey(cell) === keys[place])) return [];
    if (cells.slice(keys.length).some((cell) => cell !== "")) {
      return [{ line: info.lines, fault: `${cells.length} cells, but the header has ${keys.length}` }];
    }
    return [rowOf(info.lines, new Map(keys.map((key, place) => [key, cells[place]])))];
  });
}

function parseCsv(text: string, delimiter: string): { record: string[]; info: Info }[] {
  try {
    const options = { delimiter, info: true, relax_column_count: true, relax_quotes: true, ltrim: delimiter !== "\t" };
    return parse(text, { ...options, skip_empty_lines: true }) as unknown as { record: string[]; info: Info }[];
  } catch (error) {
    throw error instanceof CsvError ? new InputError(error.message) : error;
  }
}
