import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { SECOND_MS } from "../../lib/time/periods";
import { type JsonObject, objectOf } from "../parsers/shared/json";
import { parseTimestamp } from "../parsers/shared/timestamp";
import { textOf } from "../parsers/shared/values";
import { COPIED, type Findings, type ToolCall, type TranscriptFormat } from "./format";
import { eachObject } from "./json-files";
import { outcomeOf, textOfContent } from "./outcomes";
import { Sessions } from "./sessions";

type Call = Pick<ToolCall, "tool" | "input" | "hosted" | "outcome">;

function callOf(item: JsonObject): Call | null {
  const name = [item.namespace, item.name].filter(Boolean).join("__");
  if (item.type === "function_call") return { tool: name, input: item.arguments };
  if (item.type === "custom_tool_call") return { tool: name, input: item.input };
  if (item.type === "local_shell_call") return { tool: "local_shell", input: item.action };
  if (item.type !== "web_search_call") return null;
  const outcome = { state: item.status === "failed" ? "error" : "ran" } as const;
  return { tool: textOf(objectOf(item.action).type) ?? "search", input: item.action, hosted: true, outcome };
}

/** What a call and its copy have in common. A hosted call may have no id. */
const keyOf = (item: JsonObject) => textOf(item.call_id ?? item.id) ?? JSON.stringify(item.action);

/** The calls in another session's file, if that is in the same tree of dated folders. */
async function callsOfSession(id: string, besidePath: string): Promise<Set<string> | null> {
  const root = dirname(besidePath).replace(/[\\/]\d{4}[\\/]\d\d[\\/]\d\d$/, "");
  const name = readdirSync(root, { recursive: root !== dirname(besidePath), encoding: "utf8" }).find((each) =>
    each.includes(`${id}.jsonl`),
  );
  if (name === undefined || join(root, name) === besidePath) return null;
  const keys = new Set<string>();
  const faults = eachObject(join(root, name), ({ type, payload }) => {
    if (type === "response_item" && callOf(objectOf(payload))) keys.add(keyOf(objectOf(payload)));
    return [];
  });
  for await (const _ of faults);
  return keys;
}

export const codex: TranscriptFormat = {
  name: "codex",
  recognises: (start) => /^(?:session_meta|response_item|turn_context)$/.test(String(start.type)) && "payload" in start,

  async *read(path) {
    const sessions = new Sessions();
    let run: string | null = null;
    /** A fork starts with its parent's lines under new times. Without the parent's file, they are those written at once. */
    let fork: { copied: Set<string> | null; startMs: number } | null = null;
    yield* eachObject(path, async function* (entry, line): Findings {
      const item = objectOf(entry.payload);
      const timeMs = parseTimestamp(entry.timestamp);
      if (entry.type === "session_meta" && run === null) {
        run = textOf(item.id);
        const parent = textOf(
          item.forked_from_id ?? objectOf(objectOf(objectOf(item.source).subagent).thread_spawn).parent_thread_id,
        );
        if (parent !== null) fork = { copied: await callsOfSession(parent, path), startMs: timeMs ?? 0 };
      }
      run ??= basename(path, ".jsonl").slice(-36);
      sessions.note(run, timeMs, entry.type === "turn_context" ? textOf(item.model) : null);
      if (entry.type !== "response_item") return;
      if (String(item.type).endsWith("_output")) {
        yield {
          type: "result",
          run,
          id: String(item.call_id),
          outcome: outcomeOf(textOfContent(item.output), false, { endMs: timeMs }),
        };
      }
      const call = callOf(item);
      if (call === null) return;
      // The first call that is the fork's own ends the copy.
      if (fork && !(fork.copied?.has(keyOf(item)) ?? (timeMs ?? 0) - fork.startMs < SECOND_MS)) fork = null;
      if (fork) yield { type: "skipped", reason: COPIED, line };
      else yield { type: "call", call: { ...call, run, id: textOf(item.call_id ?? item.id) ?? `at ${timeMs}`, timeMs, line } };
    });
    yield* sessions.findings();
  },
};
