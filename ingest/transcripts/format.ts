import type { RunInfo } from "../../lib/run/run";
import type { JsonObject } from "../parsers/shared/json";

export interface ToolCall {
  run: string;
  id: string;
  tool: string;
  /** An object, its JSON, or the tool's only text. */
  input: unknown;
  timeMs: number | null;
  line: number;
  /** It ran at the model's provider. */
  hosted?: true;
  /** The reader yields no call twice, so an id that comes again is another call. Some models number theirs from zero. */
  isUnique?: true;
  /** Where the call's own record has it. Otherwise a later `result` may follow. */
  outcome?: Outcome;
}

export interface Outcome {
  /** A call with an `error` may have run. A `refused` one did not. */
  state: "ran" | "error" | "refused";
  endMs?: number | null;
  status?: number | null;
  /** The harness's own words about an error. They are looked at, and not kept. */
  error?: string;
  /** The output starts as Codex's refusals do. */
  isCodexRefusal?: boolean;
}

/** What a reader finds, in the order of the file, which must not change as the file grows. */
export type Finding =
  | { type: "call"; call: ToolCall }
  | { type: "result"; run: string; id: string; outcome: Outcome }
  | { type: "run"; run: RunInfo }
  | { type: "skipped" | "rejected" | "warning"; reason: string; line: number | null };

export type Findings = AsyncGenerator<Finding>;

export interface TranscriptFormat {
  name: string;
  /** Judges one of a text file's first objects. It may be incomplete, and has only the first item of a list of events. */
  recognises(start: JsonObject): boolean;
  /** `nameInFolder` is the path from the folder that was named, as a viewer that serves the folder knows the file. */
  read(path: string, nameInFolder?: string): Findings;
}

export const COPIED = "a call that a fork copied from its parent";
