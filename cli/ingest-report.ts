import { SingleBar } from "cli-progress";
import type { FileReport } from "../ingest/read/file-account";
import type { ReadOptions } from "../ingest/read/read-inputs";
import type { Remark } from "../lib/store/ledger";
import { counted, printable, shorten } from "../lib/text/printable";
import { say } from "./command";

const OUTCOMES = ["stored", "merged", "skipped", "duplicate", "rejected"] as const;

function describeRemark(path: string, { type, reason, count, line, text }: Remark): string {
  const first = `${count > 1 ? "first at " : ""}${path}:${line}`;
  if (type === "warning")
    return `  warning: ${reason}${line === null ? "" : ` (${count > 1 ? `${counted(count, "line")}, ` : ""}${first})`}`;
  return `  ${count.toLocaleString("en-US")} ${type}: ${reason} (${first})${type === "rejected" && text ? `\n    ${printable(text)}` : ""}`;
}

export function describeFile(report: FileReport): string {
  const { format, records, remarks, error } = report;
  const path = printable(report.path);
  const outcomes = OUTCOMES.filter((name) => name === "stored" || report[name] > 0);
  const tally = outcomes.map((name) => `${report[name].toLocaleString("en-US")} ${name}`).join(", ");
  return [
    format !== null && `${path} (${format}): ${counted(records, "record")}: ${tally}`,
    format === null &&
      error === null &&
      `${path}: ${report.passedOver ? "passed over, since it is neither a transcript nor a log" : "no records"}`,
    ...remarks.map((remark) => describeRemark(path, remark)),
    error !== null && `${path}: ${error}`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** Tells of each file when it is done. On a terminal, a bar shows the way there. */
export function terminalWatcher(): Pick<ReadOptions, "onProgress" | "onFile"> {
  const bar = new SingleBar({ format: "{bar} {percentage}%  {records}  {path}", barsize: 24, clearOnComplete: true });
  let isShown = false;
  return {
    onProgress({ path, doneBytes, totalBytes, records }) {
      if (!process.stderr.isTTY) return;
      if (!isShown) bar.start(totalBytes, doneBytes, { records: "", path: "" });
      isShown = true;
      bar.update(doneBytes, { records: counted(records, "record"), path: shorten(printable(path), 60) });
    },
    onFile(report) {
      if (isShown) bar.stop();
      isShown = false;
      say(describeFile(report));
    },
  };
}
