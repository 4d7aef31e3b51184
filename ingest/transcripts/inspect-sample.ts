// One sample of an Inspect log. A call shows up many times in it, and its long texts only at the end, as attachments. So the
// sample's calls are gathered while it streams past, and are put together once it ends. Nothing else of it is held.
import { UNKNOWN } from "../../lib/event/event";
import type { JsonRecord, Selector } from "../decode/json-splitter";
import { isObject, type JsonObject, listOf, objectOf } from "../parsers/shared/json";
import { parseTimestamp } from "../parsers/shared/timestamp";
import { textOf } from "../parsers/shared/values";
import { runOfSample, selectScore } from "../runs/inspect-log";
import type { Finding, Outcome, ToolCall } from "./format";
import { parseJson, unreadable, valueOfRecord } from "./json-files";
import { outcomeOf, textOfContent } from "./outcomes";

const FIELD = /^\.(?:id|epoch|uuid|started_at|completed_at|scores)$/;
const EVENT = /^(?:\.error_retries\[\])?\.events\[\]/;
const MESSAGE = /^(?:\.events_data)?\.messages\[\]/;
const ON_THE_WAY = /^(?:|\.events|\.messages|\.attachments|\.events_data(?:\.messages)?|\.error_retries(?:\[\](?:\.events)?)?)$/;
const REFERENCE = /(?:attachment|tc):\/\/(\w+)/g;
const NEVER_RAN = /^(?:approval|parsing)$/;
const RESULT_LENGTH = 400;
/** Attachments come last. Those of a file with sorted keys come first, and this much of them is held in case it is needed. */
const MAX_EARLY_BYTES = 64 * 1024 * 1024;

/** Takes paths from the sample down. */
export const selectInSample: Selector = (path) => {
  if (FIELD.test(path) || /^\.attachments[.[]/.test(path)) return "record";
  if (path.startsWith(".scores.")) return selectScore(path);
  const [start] = EVENT.exec(path) ?? MESSAGE.exec(path) ?? [];
  if (start === undefined) return ON_THE_WAY.test(path) ? "enter" : "drop";
  if (start === path) return "record";
  // Older logs nest a tool's events inside it.
  const inner = path.slice(start.length).replace(/^(?:\.events\[\])+/, "");
  if (MESSAGE.test(path)) return /^\.(?:role|tool_call_id|error|content)$/.test(inner) ? "keep" : "drop";
  if (/^(?:|\.events|\.input|\.input\[\]|\.call|\.output)$/.test(inner)) return "enter";
  const isWanted = /^\.(?:event|id|timestamp|completed|function|arguments|error|decision|modified|call\.id|output\.choices)$/;
  return isWanted.test(inner) || /^\.input\[\]\.(?:tool_call_id|error)$/.test(inner) ? "keep" : "drop";
};

type Call = Omit<ToolCall, "run">;

export class InspectSample {
  readonly #fields: JsonObject = {};
  /** Calls that Inspect ran, by id and time. */
  readonly #ran = new Map<string, Call>();
  /** Calls in a model's output, which are all that a bridged agent leaves. */
  readonly #asked = new Map<string, Call>();
  readonly #modified = new Map<string, JsonObject>();
  readonly #results = new Map<string, { error: JsonObject | null; text: string }>();
  /** The attachments to keep, and how much of each. */
  readonly #wanted = new Map<string, number>();
  readonly #attachments = new Map<string, string>();
  readonly #faults: Finding[] = [];
  #earlyBytes = 0;
  #hasEvents = false;

  /** For a log that was cut short: whether the cut came after all that this sample's calls need. */
  get isWhole(): boolean {
    return "uuid" in this.#fields && [...this.#wanted.keys()].every((key) => this.#attachments.has(key));
  }

  /** `path` is from the sample down. */
  add(path: string, record: JsonRecord): void {
    if (path.startsWith(".attachments.")) this.#attach(path.slice(".attachments.".length), record);
    else if (FIELD.test(path)) this.#fields[path.slice(1)] = valueOfRecord(record);
    else {
      const object = valueOfRecord(record);
      if (!isObject(object)) this.#faults.push(unreadable(record));
      else if (MESSAGE.test(path)) this.#message(object);
      else this.#event(object, record.line);
    }
  }

  #attach(key: string, record: JsonRecord): void {
    if (!this.#hasEvents) this.#earlyBytes += record.text.length;
    const length = this.#wanted.get(key) ?? (this.#hasEvents || this.#earlyBytes > MAX_EARLY_BYTES ? 0 : record.text.length);
    if (length > 0) this.#attachments.set(key, startOf(String(valueOfRecord(record)), length));
  }

  #want(value: unknown, length = Number.POSITIVE_INFINITY): void {
    for (const [, key = ""] of JSON.stringify(value ?? null).matchAll(REFERENCE)) {
      this.#wanted.set(key, Math.max(length, this.#wanted.get(key) ?? 0));
    }
  }

  #resolved(value: unknown): unknown {
    if (Array.isArray(value)) return value.map((item) => this.#resolved(item));
    if (isObject(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.#resolved(item)]));
    const key = typeof value === "string" ? /^(?:attachment|tc):\/\/(\w+)$/.exec(value)?.[1] : undefined;
    return key === undefined ? value : (this.#attachments.get(key) ?? UNKNOWN);
  }

  #message({ tool_call_id: id, error, content }: JsonObject): void {
    if (typeof id !== "string") return;
    const known = this.#results.get(id);
    const text = startOf(textOfContent(content), RESULT_LENGTH) || (known?.text ?? "");
    this.#want([error, text], RESULT_LENGTH);
    this.#results.set(id, { error: isObject(error) ? shortened(error) : (known?.error ?? null), text });
  }

  #event(event: JsonObject, line: number): void {
    this.#hasEvents = true;
    const [timeMs, endMs] = [parseTimestamp(event.timestamp), parseTimestamp(event.completed)];
    if (event.event === "tool") {
      const outcome = outcomeOfError(isObject(event.error) ? event.error : null, "", endMs);
      this.#keep(this.#ran, {
        id: String(event.id),
        tool: String(event.function),
        input: event.arguments,
        timeMs,
        line,
        outcome,
      });
    } else if (event.event === "approval" && event.decision === "modify") {
      this.#want(event.modified);
      this.#modified.set(String(objectOf(event.call).id), objectOf(event.modified));
    } else if (event.event === "model") {
      for (const message of listOf(event.input)) if (objectOf(message).error) this.#message(objectOf(message));
      for (const choice of listOf(objectOf(event.output).choices))
        this.#output(objectOf(objectOf(choice).message), endMs ?? timeMs, line);
    }
    for (const nested of listOf(event.events)) this.#event(objectOf(nested), line);
  }

  #output(message: JsonObject, timeMs: number | null, line: number): void {
    for (const { id, function: tool, arguments: input, parse_error } of listOf(message.tool_calls).map(objectOf)) {
      const outcome = parse_error ? ({ state: "refused" } as const) : undefined;
      this.#keep(this.#asked, { id: String(id), tool: String(tool), input, timeMs, line, outcome });
    }
    for (const use of listOf(message.content).map(objectOf)) {
      if (use.type !== "tool_use") continue;
      const name =
        use.tool_type === "mcp_call" ? `mcp__${use.context}__${use.name}` : (textOf(use.name) ?? String(use.tool_type));
      const tool = use.tool_type === "code_execution" && !/bash|editor/.test(name) ? "code_execution" : name;
      // A fetch that failed says so only in its result, which is then short.
      const result = objectOf(parseJson(String(use.result).slice(0, RESULT_LENGTH)));
      const state = use.error || result.error_code || objectOf(result.content).error_code ? "error" : "ran";
      this.#keep(this.#asked, { id: String(use.id), tool, input: use.arguments, timeMs, line, hosted: true, outcome: { state } });
    }
  }

  #keep(calls: Map<string, Call>, call: Call): void {
    this.#want(call.input);
    calls.set(`${call.id} ${call.timeMs}`, call);
  }

  *findings(spec: JsonObject, logPath: string): Iterable<Finding> {
    yield* this.#faults;
    const ranIds = new Set([...this.#ran.values()].map(({ id }) => id));
    const asked = [...this.#asked.values()].filter(({ id }) => !ranIds.has(id));
    const calls = [...this.#ran.values(), ...asked].sort((a, b) => (a.timeMs ?? 0) - (b.timeMs ?? 0));
    const run = runOfSample(this.#fields, spec, logPath);
    yield { type: "run", run };
    for (const call of calls) {
      const result = this.#results.get(call.id);
      const modified = this.#modified.get(call.id);
      const error = result?.error ? objectOf(this.#resolved(result.error)) : null;
      const outcome = call.outcome ?? outcomeOfError(error, String(this.#resolved(result?.text ?? "")), null);
      const [tool, input] = modified ? [String(modified.function), modified.arguments] : [call.tool, call.input];
      yield { type: "call", call: { ...call, run: run.run, tool, input: this.#resolved(input), outcome, isUnique: true } };
    }
  }
}

/** A copy, since a slice would keep the whole text alive. */
function startOf(text: string, length: number): string {
  return text.length <= length ? text : Buffer.from(text.slice(0, length)).toString();
}

const shortened = ({ type, message }: JsonObject) => ({ type, message: startOf(String(message), RESULT_LENGTH) });

function outcomeOfError(error: JsonObject | null, text: string, endMs: number | null): Outcome {
  if (error === null) return outcomeOf(text, false, { endMs });
  if (NEVER_RAN.test(String(error.type))) return { state: "refused" };
  return outcomeOf(error.type === "timeout" ? "timeout" : String(shortened(error).message), true, { endMs });
}
