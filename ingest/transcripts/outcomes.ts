// The words in which harnesses say that a call never ran. They count only at the very start of the harness's own error, since a
// page can say anything. One list serves all readers, because an agent that runs inside Inspect or Harbor keeps its wording.
import { listOf, objectOf } from "../parsers/shared/json";
import type { Outcome } from "./format";

/** Codex flags no error, but puts a header of its own before a command's output. */
const UNFLAGGED_REFUSAL = /^(?:exec command rejected by user|(?:exec_command|shell_command|shell) failed[\s\S]*Rejected\()/;
const REFUSAL =
  /^(?:<tool_use_error>)?(?:Error: )?(?:The user doesn't want to|Permission (?:to use|for this)[\s\S]*?denied|\w+ requested permissions to|InputValidationError|PreToolUse:\S+ hook (?:blocking )?error|exec denied|BLOCKED|Command denied)/;

/** The text of a string, or of a list of content blocks. */
export function textOfContent(content: unknown): string {
  if (typeof content === "string") return content;
  return listOf(content)
    .flatMap((block) => objectOf(block).text ?? [])
    .join("\n");
}

export function outcomeOf(text: string, isError: boolean, more: Pick<Outcome, "endMs" | "status"> = {}): Outcome {
  const isCodexRefusal = UNFLAGGED_REFUSAL.test(text);
  if (!isError) return { ...more, state: "ran", isCodexRefusal };
  return isCodexRefusal || REFUSAL.test(text)
    ? { ...more, state: "refused" }
    : { ...more, state: "error", error: text.slice(0, 300) };
}

/** Any other tool's output starts with what the page said. */
export function wasRefused(tool: string, { state, isCodexRefusal }: Outcome): boolean {
  return state === "refused" || (isCodexRefusal === true && /^(?:exec_command|shell_command|(?:local_)?shell)$/.test(tool));
}
