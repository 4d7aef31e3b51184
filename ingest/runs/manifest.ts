import { isAddress, normaliseHost } from "../../lib/destination/destination";
import { InputError } from "../../lib/errors";
import { type RunInfo, runInfo } from "../../lib/run/run";
import { scoreOf } from "../../lib/run/score";
import { printable, shorten } from "../../lib/text/printable";
import { type DateOrder, dateOrderOf, parseWrittenTime } from "../parsers/shared/written-time";
import { Zone } from "../parsers/shared/zone";
import { type ManifestField, type ManifestRow, manifestRows } from "./manifest-rows";
import type { RunFile } from "./run-file";

const TIME_FIELDS = ["started_at", "ended_at"] as const;
const TEXT_FIELDS = ["run", "eval", "task", "model"] as const;
const MAX_NAME_LENGTH = 512;

type Field = (name: ManifestField) => string | null;

/** A fault of one row. The other rows are still imported. */
class RowError extends Error {}

const quoted = (text: string) => `"${printable(shorten(text, 60))}"`;

export function readManifest(text: string, timezone: string | undefined): RunFile {
  const warnings = new Set<string>();
  const note = (message: string) => void warnings.add(message);
  const zone = new Zone(timezone, note);
  const rows = manifestRows(text, note);
  const order = dateOrderOfFile(rows);
  const runs = new Map<string, RunInfo>();
  const unscored: number[] = [];
  const file: Omit<RunFile, "runs"> = { format: "manifest", faults: [], notes: [] };

  for (const row of rows) {
    try {
      if ("fault" in row) throw new RowError(row.fault);
      const run = runOf(row.field, (name) => timeOf(row.field(name), `line ${row.line}`, name, zone, order));
      if (run.score === null && row.field("score") !== null) unscored.push(row.line);
      const earlier = runs.get(run.run);
      if (earlier?.clientIp && run.clientIp && earlier.clientIp !== run.clientIp) {
        file.notes.push(`line ${row.line}: run ${quoted(run.run)} has a second client_ip, which replaces the first`);
      }
      const stated = Object.entries(run).filter(([, value]) => value !== null);
      runs.set(run.run, earlier ? { ...earlier, ...Object.fromEntries(stated) } : run);
    } catch (error) {
      if (!(error instanceof RowError)) throw error;
      file.faults.push(`line ${row.line}: ${error.message}`);
    }
  }
  if (unscored.length > 0) {
    const others = unscored.length > 1 ? ` and ${unscored.length - 1} more` : "";
    note(`line ${unscored[0]}${others}: score is not a number such as 0.5, so it is stored as unknown`);
  }
  return { ...file, notes: [...warnings, ...file.notes], runs: [...runs.values()] };
}

/** One date such as 19/04/2026 settles the order for the whole file. */
function dateOrderOfFile(rows: ManifestRow[]): DateOrder | undefined {
  const times = rows.flatMap((row) => ("field" in row ? TIME_FIELDS.map(row.field) : []));
  const orders = new Set(times.flatMap((time) => (time && !/^\d{4}/.test(time) ? (dateOrderOf(time) ?? []) : [])));
  if (orders.size > 1) throw new InputError("some dates put the day first and some the month: write them as 2026-04-03");
  return [...orders][0];
}

function timeOf(text: string | null, place: string, name: string, zone: Zone, order?: DateOrder): number | null {
  if (text === null) return null;
  const timeMs = parseWrittenTime(text, zone, order);
  if (timeMs === "ambiguous") {
    throw new InputError(`${place}: ${name} ${quoted(text)} could be day/month or month/day: write it as 2026-04-03`);
  }
  if (timeMs === null) throw new RowError(`${name} ${quoted(text)} is not a time such as 2026-04-03T10:00:00Z`);
  return timeMs;
}

function runOf(field: Field, time: (name: ManifestField) => number | null): RunInfo {
  const run = field("run");
  if (run === null) throw new RowError("run is empty");
  for (const name of TEXT_FIELDS) {
    const text = field(name) ?? "";
    if (text.includes("\ufffd")) throw new RowError(`${name} is not valid UTF-8: save the file as UTF-8`);
    if (text.length > MAX_NAME_LENGTH) throw new RowError(`${name} is longer than ${MAX_NAME_LENGTH} characters`);
  }
  const address = field("client_ip");
  const clientIp = address === null ? null : normaliseHost(address.replace(/\/(?:32|128)$/, ""));
  if (clientIp !== null && !isAddress(clientIp)) throw new RowError(`client_ip ${quoted(address ?? "")} is not an IP address`);
  const [startedMs = null, endedMs = null] = TIME_FIELDS.map(time);
  if (startedMs !== null && endedMs !== null && endedMs < startedMs) throw new RowError("ended_at is before started_at");
  const score = scoreOf(field("score"));
  return runInfo(run, { eval: field("eval"), task: field("task"), model: field("model"), clientIp, startedMs, endedMs, score });
}
