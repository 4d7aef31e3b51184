import type { RunInfo } from "../../lib/run/run";
import { scoreOf } from "../../lib/run/score";
import { transcriptRoute } from "../../lib/run/transcript";
import { splitDocument } from "../decode/json-document";
import type { Selector } from "../decode/json-splitter";
import type { Bytes } from "../decode/peek";
import { type JsonObject, objectOf, parseObject, withNullForNaN } from "../parsers/shared/json";
import { parseTimestamp } from "../parsers/shared/timestamp";
import { countOf, textOf } from "../parsers/shared/values";
import { NotARunFileError, type RunFile } from "./run-file";

/** All that is read of an eval or a sample. Transcripts are passed over, so a log of any size takes little memory. */
const WANTED_KEY = /\.(?:eval_id|task_id|run_id|task|model|id|epoch|uuid|started_at|completed_at)$/;
const EVAL_PATH = ".eval";

/** Leaves out answers and explanations. A scorer's name may hold dots. */
export function selectScore(pathInSample: string): "enter" | "keep" | "drop" {
  if (/\.(?:answer|explanation|metadata|history)$/.test(pathInSample.slice(".scores.".length))) return "drop";
  return pathInSample.slice(".scores.".length).endsWith(".value") ? "keep" : "enter";
}

/** Gathers an eval's description and its samples from the JSON documents that hold them. */
export class InspectLog {
  #eval: JsonObject | null = null;
  readonly #samples = new Map<string, JsonObject>();
  readonly #uuids = new Map<string, Set<string>>();
  readonly faults: string[] = [];
  readonly notes: string[] = [];

  /** `samplePath` is where this document keeps samples: `""` for itself, `"[]"` for a list, or `".samples[]"`. */
  async read(bytes: Bytes, samplePath: string, name: string): Promise<void> {
    const select: Selector = (path) => {
      if (path === samplePath || (path === EVAL_PATH && samplePath !== "")) return "record";
      if (path === "" || `${path}[]` === samplePath) return "enter";
      if (path.startsWith(`${samplePath}.scores`)) return selectScore(path.slice(samplePath.length));
      return [EVAL_PATH, samplePath].includes(path.replace(WANTED_KEY, "")) ? "keep" : "drop";
    };
    const onCutShort = () => this.faults.push(`${name}: the JSON is truncated`);
    for await (const records of splitDocument(bytes, select, onCutShort)) {
      for (const { path, line, text } of records) {
        const object = parseObject(withNullForNaN(Buffer.from(text, "latin1").toString()));
        if (path === EVAL_PATH) this.#eval = object ?? this.#eval;
        else if (object && object.id !== null && "id" in object) this.#add(object);
        else this.faults.push(`${name}, line ${line}: a sample cannot be read`);
      }
    }
  }

  /** A sample that was requeued is logged again under a new uuid. Each attempt had a sandbox, and is a run. */
  #add(sample: JsonObject): void {
    const name = `${sample.id}_epoch_${sample.epoch}`;
    const uuid = textOf(sample.uuid);
    const uuids = this.#uuids.get(name) ?? new Set();
    if (uuid !== null) {
      this.#uuids.set(name, uuids.add(uuid));
      this.#samples.delete(name);
    }
    if (uuid !== null || uuids.size === 0) this.#samples.set(uuid ?? name, sample);
  }

  /** How many attempts at a sample are known by their uuid. Takes the name of its file in the archive, without folder or ending. */
  attemptsAt(sampleName: string): number {
    return this.#uuids.get(sampleName)?.size ?? 0;
  }

  toRunFile(logPath: string): RunFile {
    const spec = this.#eval;
    if (spec === null || textOf(spec.task) === null) throw new NotARunFileError("not an Inspect log: it describes no eval");
    const runs = [...this.#samples.values()].map((sample) => runOfSample(sample, spec, logPath));
    if (runs.length === 0) this.notes.push("the log holds no samples");
    return { format: "inspect", runs, faults: this.faults, notes: this.notes };
  }
}

/** The first scorer whose value is a number or a grade. */
function firstScore(scores: unknown): number | null {
  return Object.values(objectOf(scores)).flatMap((score) => scoreOf(objectOf(score).value) ?? [])[0] ?? null;
}

export function runOfSample(sample: JsonObject, spec: JsonObject, logPath: string): RunInfo {
  const id = String(sample.id);
  const epoch = countOf(sample.epoch) ?? 1;
  return {
    // Old logs have no uuid. Their run_id is shared by all tasks of one launch, so the task's id comes first.
    run: textOf(sample.uuid) ?? `${textOf(spec.eval_id ?? spec.task_id ?? spec.run_id)}-${id}-${epoch}`,
    eval: textOf(spec.task),
    task: id,
    model: textOf(spec.model),
    clientIp: null,
    startedMs: parseTimestamp(sample.started_at),
    endedMs: parseTimestamp(sample.completed_at),
    score: firstScore(sample.scores),
    transcript: transcriptRoute(logPath, id, epoch),
  };
}

export function startsAsInspectJson(head: Buffer): boolean {
  return /^\s*\{[^{]*"eval"\s*:\s*\{/.test(head.toString("utf8", 0, 4096));
}

export async function readInspectJson(bytes: Bytes, logPath: string): Promise<RunFile> {
  const log = new InspectLog();
  await log.read(bytes, ".samples[]", "the log");
  return log.toRunFile(logPath);
}
