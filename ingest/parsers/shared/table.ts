import { parse } from "csv-parse/sync";
import { redactText } from "../../../lib/access/redact";
import { shorten } from "../../../lib/text/printable";

const DELIMITERS = [",", ";", "\t", "|"];

/** A header may follow a title, a note or Excel's `sep=` line, but no more than this many. */
export const MAX_TITLE_LINES = 20;

export interface TableHeader {
  delimiter: string;
  /** The columns' names, as `columnKey` spells them. */
  keys: string[];
  /** As they are written. */
  names: string[];
}

/** Makes "Bytes Sent", "bytesSent" and "bytes_sent" one name. */
export function columnKey(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

/** The trimmed cells of one line, or null where its quotes do not close. */
export function splitCells(line: string, delimiter: string): string[] | null {
  if (!line.includes('"')) return line.split(delimiter).map((cell) => cell.trim());
  try {
    const [cells = []] = parse(line, { delimiter, relax_quotes: true, ltrim: delimiter !== "\t", record_delimiter: "\n" });
    return cells.map((cell) => cell.trim());
  } catch {
    return null;
  }
}

/** Reads a line as a header with whichever delimiter yields the columns that the caller needs. */
export function readTableHeader(line: string, isWanted: (keys: string[]) => boolean): TableHeader | null {
  const readings = DELIMITERS.map((delimiter) => {
    const names = splitCells(line, delimiter) ?? [];
    return { delimiter, names, keys: names.map(columnKey) };
  });
  return readings.sort((a, b) => b.keys.length - a.keys.length).find(({ keys }) => isWanted(keys)) ?? null;
}

/** Undoes the apostrophe that keeps a spreadsheet from running a cell as a formula. */
export function withoutFormulaGuard(cell: string): string {
  return cell.replace(/(^|;)'(?=[\s"]{0,256}[=+\-@])/g, "$1");
}

const MAX_NAMED_COLUMNS = 40;

/** Gives a function that warns of unused columns or keys, each once. A log chooses their names, so their number is limited. */
export function unusedColumnsWarner(warn: (message: string) => void): (names: readonly string[]) => void {
  const named = new Set<string>();
  return (names) => {
    const fresh = names.filter((name) => name !== "" && !named.has(name)).slice(0, MAX_NAMED_COLUMNS - named.size);
    if (fresh.length === 0) return;
    for (const name of fresh) named.add(name);
    warn(`unused columns, whose values are ignored: ${fresh.map((name) => shorten(redactText(name), 40)).join(", ")}`);
  };
}
