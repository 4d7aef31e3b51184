import { csvHeader, csvLines, type ExportColumn, rowWriter } from "./csv";

export const EXPORT_FORMATS = ["csv", "json"] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

/** Part of a file: text, or its bytes in UTF-8. */
export type ExportChunk = string | Uint8Array;

export interface ExportTable<Row> {
  columns: readonly ExportColumn<Row>[];
  pages: AsyncIterable<readonly Row[]> | Iterable<readonly Row[]>;
  /** A row's JSON, where that has more structure than its columns. */
  toJson?: (row: Row) => unknown;
}

/** The text of a table, a page at a time. */
export function encodeTable<Row>(table: ExportTable<Row>, format: ExportFormat): AsyncGenerator<string> {
  async function* texts() {
    for await (const page of table.pages) yield encodeRows(table, page, format);
  }
  return joinEncoded(table.columns, texts(), format);
}

/** Some rows, without what starts and ends a file. */
export function encodeRows<Row>(table: Omit<ExportTable<Row>, "pages">, rows: readonly Row[], format: ExportFormat): string {
  return format === "csv" ? csvLines(table.columns, rows) : rows.map(jsonWriter(table)).join(",\n");
}

/**
 * Makes a file of texts from `encodeRows`. Nothing comes before the first has arrived,
 * so a store that cannot answer gives an error and not a file that looks empty.
 */
export async function* joinEncoded<Row, Text extends ExportChunk>(
  columns: readonly ExportColumn<Row>[],
  texts: AsyncIterable<Text>,
  format: ExportFormat,
): AsyncGenerator<Text | string> {
  const [start, between] = format === "csv" ? [csvHeader(columns), ""] : ["[\n", ",\n"];
  let started = false;
  for await (const text of texts) {
    if (text.length === 0) continue;
    const before = started ? between : start;
    if (before) yield before;
    yield text;
    started = true;
  }
  if (format === "json") yield started ? "\n]\n" : "[]\n";
  else if (!started) yield start;
}

function jsonWriter<Row>({ columns, toJson }: Omit<ExportTable<Row>, "pages">): (row: Row) => string {
  if (toJson) return (row) => JSON.stringify(toJson(row));
  const keys = columns.map(({ name }) => `${JSON.stringify(name)}:`);
  const writeRow = rowWriter(columns, (cell, index) => keys[index] + JSON.stringify(cell));
  return (row) => `{${writeRow(row)}}`;
}
